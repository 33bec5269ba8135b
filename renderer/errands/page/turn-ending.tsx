import { Pencil, RotateCcw } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { usageText } from '#shared/conversation/wording.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { runAgain, toastFailure } from '../actions.ts';
import { runActions } from '../run-actions.ts';
import { StatusIcon, statusLabel } from '../run-status.tsx';
import styles from './page.module.css';
import { DeliveryNotice, OutcomeNotices } from './run-notices.tsx';

interface TurnEndingProps {
  run: Run;
  /** No turn has come after it. */
  isLatest: boolean;
  onEdit(run: Run): void;
}

export const TurnEnding = memo(function TurnEnding({ run, isLatest, onEdit }: TurnEndingProps): ReactNode {
  const { usage: { input, output, cost, durationMs } = {}, endedAt, startedAt } = run;
  const again = useAction(() => toastFailure(runAgain(run)));
  const facts = [
    statusLabel(run),
    run.isReadOnly && 'Read only',
    run.model,
    usageText({ inputTokens: input, outputTokens: output, costUsd: cost, durationMs }),
  ];
  return (
    <div className={styles.ending}>
      <OutcomeNotices run={run} />
      <DeliveryNotice run={run} />
      <div className={styles.summary}>
        <StatusIcon run={run} />
        <span>
          {facts.filter(Boolean).join(' · ')} · <Time at={endedAt ?? startedAt} />
        </span>
        {isLatest && (
          <Button small variant="ghost" icon={RotateCcw} busy={again.busy} onClick={() => again.run()}>
            Run again
          </Button>
        )}
        {(isLatest || run.status !== 'done') && (
          <Button small variant="ghost" icon={Pencil} onClick={() => onEdit(run)}>
            Edit…
          </Button>
        )}
      </div>
      <div className={styles.extras}>
        {[...runActions].map(([name, Action]) => (
          <Action key={name} run={run} />
        ))}
      </div>
    </div>
  );
});
