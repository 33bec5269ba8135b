import { Brain } from 'lucide-react';
import { Fragment, memo, type ReactNode } from 'react';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { formatDate } from '#renderer/ui/format.ts';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import type { Row, RowOf } from '#shared/conversation/reducer.ts';
import { endText } from '#shared/conversation/wording.ts';
import { ApprovalCard } from './approval-card.tsx';
import { Fold } from './fold.tsx';
import { NoticeRow } from './notice-row.tsx';
import { PlanCard } from './plan-card.tsx';
import type { RowActions } from './row-actions.ts';
import { DenialCard, ToolCard } from './tool-card.tsx';
import styles from './transcript.module.css';

const DURING_TURN = { steered: 'Sent during the turn', queued: 'Queued for the next turn' };

/** The conversation's owner can draw the end of a turn itself. */
export type ShownRow = Row | { type: 'end'; content: ReactNode };

interface RowProps {
  row: ShownRow;
  actions: RowActions;
  isLast: boolean;
  /** The user has said nothing since, and no turn is running. */
  canResend: boolean;
  /** The row is part of a turn that is running now. */
  isRunning: boolean;
}

export const TranscriptRow = memo(function TranscriptRow({
  isTarget,
  isAnswer,
  ...props
}: RowProps & { isTarget: boolean; isAnswer: boolean }): ReactNode {
  return (
    <div
      {...(isAnswer && { role: 'region', 'aria-label': 'Answer' })}
      className={styles.row}
      data-type={props.row.type}
      data-target={isTarget || undefined}
      tabIndex={isTarget ? -1 : undefined}
    >
      {contentOf(props)}
    </div>
  );
});

function UserMessage({ row, actions }: { row: RowOf<'user'>; actions: RowActions }): ReactNode {
  const { text, at, attachments = [], duringTurn } = row;
  return (
    <>
      <article aria-label="You" className={styles.message} title={at ? formatDate(at) : undefined}>
        {text}
      </article>
      {(attachments.length > 0 || duringTurn) && (
        <div className={styles.about}>
          {attachments.map((each, index) => (
            <Fragment key={index}>{actions.showAttachment?.(each) ?? <Badge>{each.name}</Badge>}</Fragment>
          ))}
          {duringTurn && <Badge>{DURING_TURN[duringTurn]}</Badge>}
        </div>
      )}
    </>
  );
}

function contentOf({ row, actions, isLast, canResend, isRunning }: RowProps): ReactNode {
  const isGrowing = isLast && isRunning;
  switch (row.type) {
    case 'user':
      return <UserMessage row={row} actions={actions} />;
    case 'text':
      return (
        <article aria-label={row.author || 'Agent'} className={styles.reply}>
          {row.author && <div className={styles.author}>{row.author}</div>}
          <Markdown text={row.text} />
          <div className={styles.actions}>
            {!isGrowing && <CopyButton text={row.text} label="Copy reply" />}
            {!isGrowing && actions.replyButtons?.(row.text)}
          </div>
        </article>
      );
    case 'reasoning':
      return (
        <Fold icon={isGrowing ? <Spinner /> : <Brain size={14} />} title="Reasoning" detail={row.author}>
          <Markdown text={row.text} />
        </Fold>
      );
    case 'output':
      return <pre className={styles.output}>{row.text}</pre>;
    case 'plan':
      return <PlanCard entries={row.entries} />;
    case 'toolCall':
      return <ToolCard call={row} isRunning={isRunning} imageUrl={actions.imageUrl} />;
    case 'denial':
      return <DenialCard {...row} />;
    case 'approval':
      return <ApprovalCard request={row} onDecide={actions.decide} />;
    case 'notice':
      return <NoticeRow notice={row} actions={actions} canResend={canResend} />;
    case 'end':
      return 'content' in row ? row.content : <div className={styles.end}>{endText(row)}</div>;
  }
}
