import type { ReactNode } from 'react';
import type { RowActions } from '#renderer/conversation/row-actions.ts';
import { Transcript } from '#renderer/conversation/transcript.tsx';
import { Loading } from '#renderer/ui/states.tsx';
import type { Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import styles from './errands.module.css';
import { useRunRows } from './use-run-rows.ts';

const NO_ACTIONS: RowActions = {};

/** What the agent said and did on the way. It is open while the run lasts, and folded once there is an answer. */
export function RunActivity({ run }: { run: Run }): ReactNode {
  const all = useRunRows(run.id) ?? [];
  const last = all.at(-1);
  const endsWithAnswer = last?.type === 'text' && last.text.trim() === run.answer?.trim();
  const rows = endsWithAnswer ? all.slice(0, -1) : all;
  if (rows.length === 0) return run.status === 'running' && <Loading>The agent is starting…</Loading>;
  const isRunning = !isOver(run.status);
  return (
    <details className={styles.activity} open={isRunning || !run.answer}>
      <summary>Activity</summary>
      <section aria-label="Activity">
        <Transcript inline rows={rows} actions={NO_ACTIONS} isRunning={isRunning} />
      </section>
    </details>
  );
}
