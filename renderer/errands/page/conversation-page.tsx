import { type ReactNode, useCallback, useMemo, useRef, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { ComposerNotices } from '#renderer/conversation/composer.tsx';
import type { ShownRow } from '#renderer/conversation/row.tsx';
import type { RowActions } from '#renderer/conversation/row-actions.ts';
import { Transcript } from '#renderer/conversation/transcript.tsx';
import { DropZone } from '#renderer/files/drop-zone.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import type { Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { readAttachments } from '../actions.ts';
import { setAttachments, useAttachments } from '../compose/attachments.tsx';
import { type Conversation, toConversation } from '../conversations.ts';
import { QuestionCards } from '../question-cards.tsx';
import { conversationNotices } from '../run-actions.ts';
import { ConversationFacts } from './conversation-facts.tsx';
import { EditDialog } from './edit-dialog.tsx';
import { HeaderActions } from './header-actions.tsx';
import styles from './page.module.css';
import { QueuedReplies } from './queued-replies.tsx';
import { ReplyComposer } from './reply-composer.tsx';
import { DeliveryNotice, WaitNotice } from './run-notices.tsx';
import { SentAttachment } from './sent-attachment.tsx';
import { TurnEnding } from './turn-ending.tsx';
import { rowsOf } from './turn-rows.ts';
import type { ErrandTurn, Turns } from './turns.ts';
import { usePresence } from './use-presence.ts';

function transcriptOf(
  { turns: shown, current }: Conversation<Run>,
  turns: ErrandTurn[],
  onEdit: (run: Run) => void,
): { rows: ShownRow[]; answer: number | undefined } {
  const byRun = new Map(turns.map((turn) => [turn.run, turn]));
  const rows: ShownRow[] = [];
  let answer: number | undefined;
  // Nothing is shown from before a gap.
  const lastCut = shown.findLastIndex((run) => byRun.get(run)?.isCut);
  for (const run of shown.slice(Math.max(lastCut, 0))) {
    const own = rowsOf(byRun.get(run) as ErrandTurn);
    if (own.answer >= 0) answer = rows.length + own.answer;
    for (const row of own.rows) rows.push(row);
    const content = <TurnEnding key={run.id} run={run} isLatest={run === current} onEdit={onEdit} />;
    if (isOver(run.status)) rows.push({ type: 'end', content });
  }
  return { rows, answer };
}

/** `turns` is oldest first, and not empty. */
export function ConversationPage({ turns, readWhole }: Turns): ReactNode {
  const conversation = toConversation(turns.map(({ run }) => run));
  const { id, title, current, queued, runs } = conversation;
  const questions = useMain('errandQuestions').filter(({ runId }) => runs.some((run) => run.id === runId));
  const attachments = useAttachments(`${id}/reply`);
  const transcript = useRef<{ showLatest(): void }>(null);
  const [edited, setEdited] = useState<Run>();
  usePresence(conversation);

  const edit = useCallback(async (run: Run) => {
    setAttachments(run.id, await readAttachments(run));
    setEdited(run);
  }, []);
  const actions = useMemo(
    (): RowActions => ({
      showAttachment: (each) => <SentAttachment key={each.source} runId={current.id} attachment={each} />,
    }),
    [current.id],
  );
  const isUnderWay = !isOver(current.status);
  const content = (
    <>
      <ConversationFacts conversation={conversation} />
      <Transcript
        {...transcriptOf(conversation, turns, edit)}
        ref={transcript}
        onEarlier={turns.some(({ isCut }) => isCut) ? readWhole : undefined}
        actions={actions}
        isRunning={isUnderWay}
        isWorking={current.status === 'running' && !current.isStopping && questions.length === 0}
      />
      <ComposerNotices>
        {isUnderWay && <WaitNotice run={current} />}
        {isUnderWay && <DeliveryNotice run={current} />}
        {current.place === 'here' &&
          [...conversationNotices].map(([name, Added]) => <Added key={name} run={current} />)}
        {questions.length + queued.length > 0 && (
          <div className={styles.pinned}>
            <QuestionCards questions={questions} />
            <QueuedReplies runs={queued} />
          </div>
        )}
      </ComposerNotices>
    </>
  );

  return (
    <Page fill title={title} actions={<HeaderActions conversation={conversation} />}>
      {/* A server cannot carry a reply to another computer. */}
      {current.place === 'here' ? (
        <DropZone onFiles={attachments.add}>
          {content}
          <ReplyComposer
            conversation={conversation}
            attachments={attachments}
            onSent={() => transcript.current?.showLatest()}
          />
        </DropZone>
      ) : (
        content
      )}
      {edited && <EditDialog run={edited} onClose={() => setEdited(undefined)} />}
    </Page>
  );
}
