import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Row, Stack } from '#renderer/ui/layout.tsx';
import { Notice, type Tone } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { Note } from '#shared/irene/reducer.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { noteText } from '#shared/irene/wording.ts';
import { clientFor } from '../data/client.ts';
import { sendToIrene } from '../data/send.ts';
import styles from './transcript.module.css';

const TONES: Record<Note['topic'], Tone> = {
  error: 'danger',
  partial_error: 'warning',
  needs_connect: 'accent',
  unsent: 'danger',
};

export function NoteRow({
  session,
  note,
  canResend,
}: {
  session: SessionRef;
  note: Note;
  canResend: boolean;
}): ReactNode {
  const { topic, kit, prompt } = note;
  const connect = useAction(async (account: string) => {
    const page = await clientFor(session.agentId).connectAccount(account);
    if (page.ok) window.open(page.value);
    return page;
  });
  const resend = useAction((text: string) => sendToIrene({ ...session, text }));
  const failed = connect.failed ?? resend.failed;
  const actions = canResend && topic !== 'partial_error' && (
    <Row>
      {topic === 'needs_connect' && kit && (
        <Button small variant="primary" busy={connect.busy} onClick={() => connect.run(kit)}>
          Connect {kit}
        </Button>
      )}
      {prompt && (
        <Button small busy={resend.busy} onClick={() => resend.run(prompt)}>
          Send again
        </Button>
      )}
    </Row>
  );
  return (
    <Stack>
      {topic === 'unsent' && <div className={styles.message}>{prompt}</div>}
      <Notice tone={TONES[topic]} action={actions}>
        {noteText(note)}
      </Notice>
      {failed && <Notice tone="danger">{failed.error}</Notice>}
    </Stack>
  );
}
