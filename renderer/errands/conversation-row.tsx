import type { ReactNode } from 'react';
import { plural } from '#renderer/ui/format.ts';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { runRoute } from '#shared/ipc/errands.ts';
import { type Conversation, useNeedsYou } from './conversations.ts';
import styles from './errands.module.css';
import { StatusIcon } from './run-status.tsx';
import { agentLabel, folderName, PLACE_LABELS } from './wording.ts';

function Mark({ conversation }: { conversation: Conversation }): ReactNode {
  const { runs, current, unseen } = conversation;
  const needsYou = useNeedsYou();
  if (needsYou(conversation)) return <Badge tone="warning">Needs you</Badge>;
  if (runs.some(({ delivery }) => delivery === 'undelivered')) return <Badge tone="warning">Undelivered</Badge>;
  if (current.isUsageLimit) return <Badge tone="warning">Usage limit</Badge>;
  return unseen.length > 0 && <Badge tone="accent">New</Badge>;
}

export function ConversationRow({
  conversation,
  buttons,
}: {
  conversation: Conversation;
  buttons?: ReactNode;
}): ReactNode {
  const { title, runs, current } = conversation;
  const { id, place, folder, agent, startedAt } = current;
  const facts = [
    folder && folderName(folder),
    agentLabel(agent),
    place !== 'here' && PLACE_LABELS[place],
    runs.length > 1 && plural(runs.length, 'turn'),
  ];
  return (
    <ListRow
      href={runRoute(id)}
      leading={<StatusIcon run={current} />}
      title={title}
      trailing={
        <>
          {buttons}
          <Mark conversation={conversation} />
          <span className={styles.rowFacts}>{facts.filter(Boolean).join(' · ')}</span>
          <span className={styles.rowTime}>
            <Time at={startedAt} />
          </span>
        </>
      }
    />
  );
}
