import { type ReactNode, useEffect, useState } from 'react';
import { ApprovalCard } from '#renderer/conversation/approval-card.tsx';
import { formatDate } from '#renderer/ui/format.ts';
import { Grow, Row } from '#renderer/ui/layout.tsx';
import { call } from '#shared/ipc/client.ts';
import type { ErrandQuestion } from '#shared/ipc/errands.ts';
import styles from './errands.module.css';

/** A card that has just come, or has moved, may lie under a click that was meant for something else. */
const GUARD_MS = 500;

interface QuestionCardsProps {
  questions: ErrandQuestion[];
  /** Says whose question it is, where the screen does not. */
  sourceOf?(question: ErrandQuestion): ReactNode;
}

export function QuestionCards({ questions, sourceOf }: QuestionCardsProps): ReactNode {
  const ids = questions.map(({ card }) => card.id).join();
  const [steadyIds, setSteadyIds] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(setSteadyIds, GUARD_MS, ids);
    return () => {
      clearTimeout(timer);
      setSteadyIds(undefined);
    };
  }, [ids]);

  return questions.map((question) => {
    const { card, digest, expiresAt } = question;
    return (
      <div key={card.id} className={styles.question}>
        <Row>
          <Grow>{sourceOf?.(question)}</Grow>
          <span>Denied at {formatDate(expiresAt, 'time')} if unanswered</span>
        </Row>
        <ApprovalCard
          request={card}
          isGuarded={steadyIds !== ids}
          onDecide={({ id }, decision, remark) => call('errands.answer', { id, digest, decision, remark })}
        />
      </div>
    );
  });
}
