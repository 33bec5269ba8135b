import { FileQuestion } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useParams } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { AttachZone } from '#renderer/files/attach-zone.tsx';
import { LinkButton } from '#renderer/ui/button.tsx';
import { Page, Row } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { AtomList } from '../list/atom-list.tsx';
import { atomIdIn } from '../model/route.ts';
import { titleOf } from '../model/title.ts';
import { CONVERSATION_TYPES } from '../model/types.ts';
import { UnsentHere } from '../outbox/unsent-here.tsx';
import { useDetail, useReplica, useReplicaStatus } from '../use-replica.ts';
import { abilitiesOf } from './abilities.ts';
import { Breadcrumbs } from './breadcrumbs.tsx';
import { Conversation } from './conversation.tsx';
import { DetailBody } from './detail-body.tsx';
import { HeaderActions } from './header-actions.tsx';
import { isRelation, listOf } from './relations.ts';

function Missing({ id }: { id: string }): ReactNode {
  const state = useReplicaStatus((status) => status.state);
  const reason = {
    live: 'It was deleted, it has expired, or it is no longer shared with you.',
    loading: 'It has not arrived yet. If you can read it, it will show here as the sync goes on.',
    offline: 'It is not on this computer. If you can read it, it will show here once you are online.',
  }[state];
  return (
    <Page title="Not found">
      <UnsentHere atomId={id} />
      <EmptyState
        icon={FileQuestion}
        title="This item is not here"
        action={
          <Row>
            <LinkButton href="/list/all">Browse everything</LinkButton>
            <LinkButton href="/deleted">Recently deleted</LinkButton>
          </Row>
        }
      >
        {reason}
      </EmptyState>
    </Page>
  );
}

function AtomScreen({ id, part }: { id: string; part: string | undefined }): ReactNode {
  const replica = useReplica();
  const detail = useDetail(id);
  useEffect(() => void replica.prioritize(id), [replica, id]);
  if (detail === undefined) return <Loading />;
  if (detail === null) return <Missing id={id} />;

  const { atom, ancestors } = detail;
  if (isRelation(part)) {
    const list = listOf(atom, part);
    return (
      <Page fill title={list.title} leading={<Breadcrumbs trail={[...ancestors, atom]} />}>
        <AtomList key={list.name} list={list} />
      </Page>
    );
  }
  const isConversation = CONVERSATION_TYPES.includes(atom.type) && part !== 'details';
  return (
    <AttachZone parentId={id} readOnly={!abilitiesOf(atom).attach}>
      <Page
        fill={isConversation}
        title={titleOf(atom)}
        leading={<Breadcrumbs trail={ancestors} of={atom} />}
        actions={<HeaderActions detail={detail} isConversation={isConversation} />}
      >
        {!isConversation && <UnsentHere atomId={id} />}
        {isConversation ? <Conversation room={atom} /> : <DetailBody detail={detail} />}
      </Page>
    </AttachZone>
  );
}

export default function DetailScreen(): ReactNode {
  const id = atomIdIn(useHashLocation()[0]);
  const { part } = useParams();
  return id && <AtomScreen key={id} id={id} part={part} />;
}
