import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { AttachButton } from '#renderer/files/attach-zone.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Row, Section } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { AtomComposer } from '../edit/composer.tsx';
import { creation } from '../edit/patches.ts';
import { predictThread, readThread } from '../model/thread.ts';
import { FILE_TYPES } from '../model/types.ts';
import { useList, useReplicaQuery } from '../use-replica.ts';
import { AtomLink } from './atom-link.tsx';
import styles from './conversation.module.css';
import { Message } from './message.tsx';

const PAGE = 30;
const LATEST_FILES = 3;

/** `undefined` while loading, and `null` when there are none. */
function useMessages(id: string): ReactNode {
  const { userId } = useWorkspace();
  const [limit, setLimit] = useState(PAGE);
  const query = { id, userId, limit };
  const thread = useReplicaQuery(
    `${limit}/${id}`,
    (replica) => readThread(replica, query),
    (shown, edit) => predictThread(shown, query, edit),
  );
  if (!thread) return undefined;
  if (thread.total === 0) return null;
  const earlier = thread.total - thread.messages.length;
  return (
    <div className={styles.messages}>
      {earlier > 0 && (
        <Button small variant="ghost" onClick={() => setLimit(2 * limit)}>
          Show earlier ({plural(earlier, 'message')})
        </Button>
      )}
      {thread.messages.map((each) => (
        <Message key={each.message.id} {...each} />
      ))}
    </div>
  );
}

function Reply({ to, onSend }: { to: Atom; onSend?(): void }): ReactNode {
  // A message may come to belong to its thread's owner, so it names the account that wrote it.
  const { userId } = useWorkspace();
  return (
    <AtomComposer
      label="Write a message"
      draftName={`${to.id}/message`}
      toEdit={(content) => creation('message', { set: { parent: to.id, content, 'metadata.writer': userId } })}
      onSend={onSend}
    />
  );
}

/** The messages under an atom, as a section of its page. With `isOpen`, the user can start one. */
export function Thread({ of, isOpen }: { of: Atom; isOpen: boolean }): ReactNode {
  const messages = useMessages(of.id);
  if (!messages && !isOpen) return null;
  return (
    <Section title="Thread">
      {messages}
      {canWrite(of.role) && <Reply to={of} />}
    </Section>
  );
}

/** A room fills the page. Its scroller runs from the bottom, and so stays on the latest message. */
export function Conversation({ room }: { room: Atom }): ReactNode {
  const messages = useMessages(room.id);
  const files = useList({ source: { kind: 'children', id: room.id }, types: FILE_TYPES, limit: LATEST_FILES });
  const scroller = useRef<HTMLElement>(null);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} className={styles.scroller} aria-label="Messages" tabIndex={0}>
        {messages === undefined && <Loading />}
        {messages === null ? <EmptyState icon={MessagesSquare} title="No messages yet" /> : messages}
      </section>
      <div className={styles.foot}>
        {canWrite(room.role) && <Reply to={room} onSend={() => scroller.current?.scrollTo({ top: 0 })} />}
        <Row className={styles.files}>
          {canWrite(room.role) && <AttachButton parentId={room.id} />}
          {files?.atoms.map((file) => (
            <AtomLink key={file.id} atom={file} />
          ))}
        </Row>
      </div>
    </>
  );
}
