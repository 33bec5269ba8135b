import type { ReactNode } from 'react';
import { create } from 'zustand';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Actions, Muted } from './layout.tsx';

interface Question {
  title: string;
  detail: ReactNode;
  action: string;
  danger?: boolean;
}

const useQuestion = create<{ open?: Question & { answer(yes: boolean): void } }>(() => ({}));

export function confirm(question: Question): Promise<boolean> {
  useQuestion.getState().open?.answer(false);
  return new Promise((resolve) => {
    const answer = (yes: boolean): void => {
      useQuestion.setState({ open: undefined });
      resolve(yes);
    };
    useQuestion.setState({ open: { ...question, answer } });
  });
}

export function ConfirmHost(): ReactNode {
  const { open } = useQuestion();
  if (!open) return null;
  return (
    <Dialog title={open.title} onClose={() => open.answer(false)}>
      <Muted>{open.detail}</Muted>
      <Actions>
        <Button onClick={() => open.answer(false)}>Cancel</Button>
        <Button variant={open.danger ? 'danger' : 'primary'} onClick={() => open.answer(true)}>
          {open.action}
        </Button>
      </Actions>
    </Dialog>
  );
}
