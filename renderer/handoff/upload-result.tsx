import { Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { uploadToIrene } from '#renderer/irene/data/send.ts';
import { Button, LinkButton } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { wholeText } from '#shared/errands/run-text.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { type SessionRef, sessionRoute } from '#shared/irene/session-ref.ts';

/** A click, and never automatic: the result may hold what the agent read on this computer. */
export default function UploadResult({ run, session }: { run: Run; session: SessionRef }): ReactNode {
  const [path, setPath] = useState<string>();
  const upload = useAction(async () => {
    const uploaded = await uploadToIrene(
      session,
      new File([wholeText(run)], 'errand-result.md', { type: 'text/markdown' }),
    );
    if (uploaded.ok) setPath(uploaded.value);
    return uploaded;
  });

  if (path) {
    const open = (
      <LinkButton small href={sessionRoute(session)}>
        Open the session
      </LinkButton>
    );
    return (
      <Notice tone="success" action={open}>
        Uploaded as {path}.
      </Notice>
    );
  }
  return (
    <>
      <Button variant="primary" icon={Upload} busy={upload.busy} onClick={() => upload.run()}>
        Upload the result to Irene
      </Button>
      {upload.failed && <Notice tone="danger">{upload.failed.error}</Notice>}
    </>
  );
}
