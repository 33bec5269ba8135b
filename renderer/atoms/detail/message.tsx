import { isEqual } from 'es-toolkit';
import { Bot, Trash2 } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { IconButton } from '#renderer/ui/button.tsx';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { canWrite } from '#shared/worklyn/atom.ts';
import { deleteAtom } from '../edit/actions.ts';
import { textAt } from '../model/metadata.ts';
import { atomRoute } from '../model/route.ts';
import type { ThreadMessage } from '../model/thread.ts';
import { useReplica } from '../use-replica.ts';
import { AtomLink } from './atom-link.tsx';
import styles from './conversation.module.css';

export const Message = memo(function Message({ message, byline, author, file }: ThreadMessage): ReactNode {
  const replica = useReplica();
  const isAgent = textAt(message, 'agent') !== undefined;
  return (
    <article className={styles.message} aria-label={byline}>
      <span className={styles.avatar} data-agent={isAgent} aria-hidden>
        {isAgent ? <Bot size={14} /> : [...byline][0]}
      </span>
      <div>
        <header>
          {author && !isAgent ? <Link href={atomRoute(author.id)}>{byline}</Link> : <b>{byline}</b>}
          <Time at={message.created} />
          {message.isPending && <span>Not sent yet</span>}
          {canWrite(message.role) && (
            <IconButton small icon={Trash2} label="Delete the message" onClick={() => deleteAtom(replica, message)} />
          )}
        </header>
        {message.content && <Markdown text={message.content} breaks={!isAgent} />}
        {file && <AtomLink atom={file} />}
      </div>
    </article>
  );
}, isEqual);
