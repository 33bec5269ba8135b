import { type ReactNode, useState } from 'react';
import { useDraft } from '#renderer/app/use-draft.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import type { Run } from '#shared/ipc/errands.ts';
import { ErrandForm } from '../errand-form.tsx';

/** The form, filled in from `run`. What it starts joins the same conversation. */
export function EditDialog({ run, onClose }: { run: Run; onClose(): void }): ReactNode {
  const [draft, setDraft] = useDraft(`${run.id}/edit`);
  const [prompt, setPrompt] = useState(draft || run.prompt);
  return (
    <Dialog wide title="Edit and run again" onClose={onClose}>
      <ErrandForm
        like={run}
        prompt={prompt}
        onPromptChange={(text) => {
          setPrompt(text);
          setDraft(text);
        }}
        onStarted={() => {
          setDraft('');
          onClose();
        }}
      />
    </Dialog>
  );
}
