import { type ReactNode, useState } from 'react';
import { useDraft } from '#renderer/app/use-draft.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';

export interface EditedPrompt {
  text: string;
  setText(text: string): void;
  /** Call it once the prompt has been sent. */
  forget(): void;
  /** Shown for edits from an earlier visit, since the original may have changed meanwhile. */
  notice: ReactNode;
}

/** A prompt that the app proposes. The user's edits to it outlive the dialog. */
export function useEditedPrompt(draftName: string, original: string): EditedPrompt {
  const [draft, setDraft] = useDraft(draftName);
  const [text, showText] = useState(draft || original);
  const [isRestored, setRestored] = useState(text !== original);

  function setText(next: string): void {
    showText(next);
    setDraft(next === original ? '' : next);
  }

  function discard(): void {
    setText(original);
    setRestored(false);
  }

  const action = (
    <Button small onClick={discard}>
      Discard my edits
    </Button>
  );
  const notice = isRestored && <Notice action={action}>This is the prompt as you last edited it.</Notice>;
  return { text, setText, notice, forget: () => setDraft('') };
}
