import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Row } from '#renderer/ui/layout.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { toastFailure } from '../actions.ts';
import styles from './page.module.css';
import { WaitNotice } from './run-notices.tsx';

export function QueuedReplies({ runs }: { runs: Run[] }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <ul aria-label="Queued replies" className={styles.queue}>
      {runs.map((run) => (
        <li key={run.id}>
          <Row>
            <Clock />
            {/* One that waits to be allowed has to be read whole. */}
            <span className={styles.queued} data-whole={run.waitingFor === 'approval' || undefined}>
              {run.prompt}
            </span>
            {run.attachments && run.attachments.length > 0 && <Badge>{plural(run.attachments.length, 'file')}</Badge>}
            {run.isReadOnly && <Badge>Read only</Badge>}
            <Badge>Queued</Badge>
            <Button small variant="ghost" onClick={() => toastFailure(call('errands.stop', { id: run.id }))}>
              Withdraw
            </Button>
          </Row>
          {run.expiresAt !== undefined && <WaitNotice run={run} />}
        </li>
      ))}
    </ul>
  );
}
