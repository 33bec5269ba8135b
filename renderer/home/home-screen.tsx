import { Coffee, Mail, Plus, ShieldQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useFirstScreen } from '#renderer/atoms/first-screen.ts';
import { AtomRow } from '#renderer/atoms/list/atom-row.tsx';
import { useList } from '#renderer/atoms/use-replica.ts';
import { useToday } from '#renderer/atoms/use-today.ts';
import { markSeen } from '#renderer/errands/actions.ts';
import { ConversationRow } from '#renderer/errands/conversation-row.tsx';
import type { Conversation } from '#renderer/errands/conversations.ts';
import { QuestionCards } from '#renderer/errands/question-cards.tsx';
import { QuestionSource } from '#renderer/errands/question-source.tsx';
import { SamplePrompts } from '#renderer/errands/sample-prompts.tsx';
import { LinkButton } from '#renderer/ui/button.tsx';
import { Page, Section } from '#renderer/ui/layout.tsx';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { Badge, EmptyState } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import type { IreneApproval } from '#shared/ipc/irene.ts';
import { dueQuery } from './due.ts';
import { Group, ROWS_PER_GROUP } from './group.tsx';
import { OutboxGroup } from './outbox-group.tsx';
import { useNews } from './use-news.ts';

const errandRows = (errands: Conversation[]): ReactNode[] =>
  errands.map((each) => <ConversationRow key={each.id} conversation={each} />);

function ApprovalRow({ approval: { agentId, tool, kind, route, since } }: { approval: IreneApproval }): ReactNode {
  const agent = useMain('ireneAgents').all.find(({ id }) => id === agentId);
  const trailing = (
    <>
      <Badge tone="warning">{kind === 'parked' ? 'Parked' : 'Needs approval'}</Badge>
      <Time at={since} />
    </>
  );
  return <ListRow href={route} leading={<ShieldQuestion />} title={tool} detail={agent?.name} trailing={trailing} />;
}

export function HomeScreen(): ReactNode {
  const workspace = useWorkspace();
  const news = useNews();
  const query = dueQuery(useToday(), ROWS_PER_GROUP);
  const due = useFirstScreen(query, useList(query));
  const { endedErrands, inbox } = news;
  const editCount = news.refusedCount + news.conflictCount;
  const newErrand = (
    <LinkButton small icon={Plus} href="/errands/new">
      New errand
    </LinkButton>
  );

  return (
    <Page title="While you were away" actions={newErrand}>
      {news.questions.length > 0 && (
        <Section title="Errands that need you">
          <QuestionCards questions={news.questions} sourceOf={(question) => <QuestionSource question={question} />} />
        </Section>
      )}
      {workspace.kind === 'local' && news.hasRunErrands === false && <SamplePrompts workspaceId={workspace.id} />}
      <Group
        title="Waiting for your approval"
        rows={[
          ...news.approvals.map((each) => <ApprovalRow key={each.id} approval={each} />),
          ...errandRows(news.askingErrands),
        ]}
      />
      <Group title="Undelivered answers" rows={errandRows(news.undeliveredErrands)} />
      {editCount > 0 && <OutboxGroup count={editCount} />}
      <Group
        title="Ended errands"
        rows={errandRows(endedErrands)}
        all={{ count: endedErrands.length, href: '/errands' }}
        onClear={() => markSeen(endedErrands)}
      />
      <Group
        title="New mail"
        rows={inbox.unread.map(({ id, route, sender, summary, created }) => (
          <ListRow
            key={id}
            href={route}
            leading={<Mail />}
            title={sender}
            detail={summary}
            trailing={<Time at={created} />}
          />
        ))}
        all={{ count: inbox.unreadCount, href: '/inbox' }}
      />
      {due && (
        <Group
          title="Due"
          rows={due.atoms.map((task) => <AtomRow key={task.id} atom={task} />)}
          all={{ count: due.total, href: '/list/today' }}
        />
      )}
      {news.count === 0 && due?.total === 0 && (
        <EmptyState icon={Coffee} title="You are up to date">
          Approvals, ended errands, new mail, refused edits and due tasks gather here. Start an errand, or press C to
          add a task.
        </EmptyState>
      )}
    </Page>
  );
}
