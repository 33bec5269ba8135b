import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Row, Stack } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { RowOf } from '#shared/conversation/reducer.ts';
import type { RowActions } from './row-actions.ts';
import styles from './transcript.module.css';

const TONES = { info: 'accent', warning: 'warning', error: 'danger' } as const;

interface NoticeProps {
  notice: RowOf<'notice'>;
  actions: RowActions;
  canResend: boolean;
}

export function NoticeRow({
  notice: { level, text, code, account, prompt },
  actions,
  canResend,
}: NoticeProps): ReactNode {
  const connect = useAction(async (name: string) => actions.connect?.(name));
  const resend = useAction(async (message: string) => actions.sendAgain?.(message));
  const failed = connect.failed ?? resend.failed;
  // A turn goes on after a warning, so there is nothing to send again.
  const remedies = canResend && level !== 'warning' && (
    <Row>
      {account && actions.connect && (
        <Button small variant="primary" busy={connect.busy} onClick={() => connect.run(account)}>
          Connect {account}
        </Button>
      )}
      {prompt && actions.sendAgain && (
        <Button small busy={resend.busy} onClick={() => resend.run(prompt)}>
          Send again
        </Button>
      )}
    </Row>
  );
  return (
    <Stack>
      {code === 'unsent' && <div className={styles.message}>{prompt}</div>}
      <Notice tone={TONES[level]} action={remedies}>
        {text}
      </Notice>
      {failed && <Notice tone="danger">{failed.error}</Notice>}
    </Stack>
  );
}
