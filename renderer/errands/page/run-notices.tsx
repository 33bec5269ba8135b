import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { formatDate } from '#renderer/ui/format.ts';
import { Row } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { runAgain, toastFailure } from '../actions.ts';
import { ResumeButton } from '../computer-notice.tsx';
import styles from '../errands.module.css';

const WAITS = {
  agents: 'Waiting while this computer looks for its agents.',
  turn: 'Waiting for its turn: this folder is in use, or as many agents are at work as this computer allows.',
  server: 'Waiting for the server to hand it over.',
};

export function WaitNotice({ run }: { run: Run }): ReactNode {
  const { id, waitingFor, expiresAt = 0 } = run;
  if (run.place === 'computer' && !isOver(run.status)) {
    return <Notice>Another computer has this errand. It sends no progress, only its answer.</Notice>;
  }
  if (waitingFor === 'approval') {
    const decision = (
      <Row>
        <Button small onClick={() => call('errands.decide', { id, allow: false })}>
          Decline
        </Button>
        <Button small variant="primary" onClick={() => call('errands.decide', { id, allow: true })}>
          Allow and run
        </Button>
      </Row>
    );
    return (
      <Notice tone="warning" action={decision}>
        Run this errand on this computer? Unanswered, it fails at {formatDate(expiresAt, 'time')}.
      </Notice>
    );
  }
  if (waitingFor === 'resume') {
    return (
      <Notice tone="warning" action={<ResumeButton />}>
        This computer is paused. Unless you resume it now, the errand fails.
      </Notice>
    );
  }
  return waitingFor && <Notice>{WAITS[waitingFor]}</Notice>;
}

async function trustAndRunAgain(run: Run): Promise<void> {
  const detail = `Agents will then follow the plugins, settings and links in ${run.folder}, with your own rights and outside any limit.`;
  if (!(await confirm({ title: 'Trust this folder?', detail, action: 'Trust and run again', danger: true }))) return;
  const trusted = await call('errands.trustFolderOf', { id: run.id });
  await toastFailure(trusted.ok ? runAgain(run) : trusted);
}

export function OutcomeNotices({ run }: { run: Run }): ReactNode {
  const { problem, denials = [] } = run;
  const trust = problem?.code === 'untrusted' && (
    <Button small onClick={() => trustAndRunAgain(run)}>
      Trust this folder…
    </Button>
  );
  return (
    <>
      {run.isQuestion && <Notice tone="warning">The agent is stuck, and its answer asks you something.</Notice>}
      {problem && (
        <Notice tone={run.isUsageLimit ? 'warning' : 'danger'} action={trust}>
          <span className={styles.verbatim}>{problem.error}</span>
        </Notice>
      )}
      {denials.length > 0 && (
        <Notice tone="warning">
          The agent tried these, and was denied:
          <ul className={styles.denials}>
            {[...new Set(denials.map(({ tool, detail }) => `${tool} ${detail}`))].map((denial) => (
              <li key={denial}>
                <code>{denial}</code>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {run.status === 'interrupted' && !problem && (
        <Notice tone="warning">The server lost touch with this errand before it ended. It may be partly done.</Notice>
      )}
    </>
  );
}

export function DeliveryNotice({ run: { delivery, closedAs, status } }: { run: Run }): ReactNode {
  if (delivery === 'undelivered') {
    const cause = closedAs ? `had already closed the errand as ${closedAs}` : 'did not confirm that it has this errand';
    return <Notice tone="warning">Undelivered: the server {cause}, so the outcome is on this computer only.</Notice>;
  }
  if (closedAs && status === 'running') {
    return (
      <Notice tone="warning">The server has closed this errand as {closedAs}. Its answer will be kept here.</Notice>
    );
  }
  return (
    delivery === 'pending' && (
      <div className={styles.late}>
        <Notice>
          The server does not have the outcome yet. It is kept here, and sent as soon as the server answers.
        </Notice>
      </div>
    )
  );
}
