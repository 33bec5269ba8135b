import { Brain } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { formatDate } from '#renderer/ui/format.ts';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import type { Item, Note } from '#shared/irene/reducer.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { endText } from '#shared/irene/wording.ts';
import { replyActions } from '../reply-actions.ts';
import { ApprovalCard } from './approval-card.tsx';
import { Fold } from './fold.tsx';
import { NoteRow } from './note-row.tsx';
import { ToolCard } from './tool-card.tsx';
import styles from './transcript.module.css';

interface RowProps {
  session: SessionRef;
  row: Item | Note;
  isLast: boolean;
  /** The user has said nothing since, and no turn is running. */
  canResend: boolean;
  /** The row is part of a turn that is running now. */
  isRunning: boolean;
}

export const TranscriptRow = memo(function TranscriptRow({
  isTarget,
  ...props
}: RowProps & { isTarget: boolean }): ReactNode {
  return (
    <div
      className={styles.row}
      data-kind={props.row.kind}
      data-target={isTarget || undefined}
      tabIndex={isTarget ? -1 : undefined}
    >
      {contentOf(props)}
    </div>
  );
});

function contentOf({ session, row, isLast, canResend, isRunning }: RowProps): ReactNode {
  const isGrowing = isLast && isRunning;
  switch (row.kind) {
    case 'user':
      return (
        <article aria-label="You" className={styles.message} title={row.at ? formatDate(row.at) : undefined}>
          {row.text}
        </article>
      );
    case 'assistant':
      return (
        <article aria-label={row.member || 'Agent'} className={styles.reply}>
          {row.member && <div className={styles.author}>{row.member}</div>}
          <Markdown text={row.text} />
          <div className={styles.actions}>
            {!isGrowing && <CopyButton text={row.text} label="Copy reply" />}
            {!isGrowing &&
              [...replyActions].map(([name, Action]) => <Action key={name} session={session} text={row.text} />)}
          </div>
        </article>
      );
    case 'reasoning':
      return (
        <Fold icon={isGrowing ? <Spinner /> : <Brain size={14} />} title="Reasoning" detail={row.member}>
          <Markdown text={row.text} />
        </Fold>
      );
    case 'call':
      return <ToolCard session={session} item={row} isRunning={isRunning} />;
    case 'pause':
      return <ApprovalCard session={session} item={row} />;
    case 'note':
      return <NoteRow session={session} note={row} canResend={canResend} />;
    case 'end':
      return <div className={styles.end}>{endText(row)}</div>;
  }
}
