import { FolderOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Form, Input } from '#renderer/ui/fields.tsx';
import { Row } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { Result } from '#shared/result.ts';

interface AddFieldProps {
  label: string;
  placeholder: string;
  /** What the button says. */
  action: string;
  /** While nothing is typed, the button calls `onAdd` with nothing, for the system's folder dialog. */
  canChoose?: boolean;
  onAdd(typed: string | undefined): Promise<Result<unknown>>;
}

/** The last row of a list, which adds to it. What is refused stays typed, with the reason under it. */
export function AddField({ label, placeholder, action, canChoose, onAdd }: AddFieldProps): ReactNode {
  const [typed, setTyped] = useState('');
  const isEmpty = !typed.trim();
  const add = useAction(async () => {
    if (isEmpty && !canChoose) return;
    const added = await onAdd(isEmpty ? undefined : typed);
    if (added.ok) setTyped('');
    return added;
  });
  const isChoosing = isEmpty && canChoose;
  return (
    <Form onSubmit={add.run}>
      <Row>
        <Input
          aria-label={label}
          placeholder={placeholder}
          spellCheck={false}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" icon={isChoosing ? FolderOpen : undefined}>
          {isChoosing ? 'Choose…' : action}
        </Button>
      </Row>
      {add.failed && <Notice tone="danger">{add.failed.error}</Notice>}
    </Form>
  );
}
