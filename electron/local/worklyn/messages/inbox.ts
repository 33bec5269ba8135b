import { dropRightWhile } from 'es-toolkit';
import type { Inbox, InboxMessage } from '#shared/worklyn/message.ts';
import { createAccess } from '../atoms/access.ts';
import { type AtomRow, atomOf, findRow, type OwnedAtom } from '../atoms/store.ts';
import type { Backend } from '../backend.ts';
import { findAssistant, listedAtoms } from './recipients.ts';
import { containersOf, threadsWith } from './threads.ts';

export interface InboxQuery {
  limit: number;
  before?: number;
  /** The address that answers a link to a file's bytes. */
  fileUrl(id: string): string;
}

export function textOrNull(value: unknown): string | null {
  return typeof value === 'string' ? value : null;
}

/** A ref can name any id, so what it leads to is shown only to an account that may read it. */
function follow(backend: Backend, account: string, id: string | undefined): OwnedAtom | undefined {
  const row = id === undefined ? undefined : findRow(backend.database, id);
  return row && createAccess(backend.database).roleOn(row, account) ? listedAtoms(backend, [row])[0] : undefined;
}

function fileShown(file: OwnedAtom, { fileUrl }: InboxQuery): InboxMessage['file'] {
  const type = textOrNull(file.metadata?.mimeType);
  const kind = type?.startsWith('audio/') ? 'voice' : (type?.match(/^(image|video)\//)?.[1] ?? 'document');
  return { id: file.id, name: file.name ?? '', type, kind, url: fileUrl(file.id) };
}

function present(backend: Backend, assistant: OwnedAtom, message: OwnedAtom, query: InboxQuery): InboxMessage {
  const { id, created, content = '', refs = {}, metadata = {} } = message;
  const [thread, author, file, page] = [message.parent, refs.author, refs.file, refs.html].map((ref) =>
    follow(backend, assistant.ownerId, ref),
  );
  return {
    id,
    created,
    from: refs.author === assistant.id ? 'assistant' : refs.author || metadata.email ? 'other' : 'you',
    name: author?.name ?? null,
    email: textOrNull(metadata.email),
    subject: textOrNull(metadata.subject),
    task: thread?.type === 'task' ? { id: thread.id, name: thread.name ?? '' } : null,
    text: content,
    htmlUrl: page ? query.fileUrl(page.id) : null,
    file: file ? fileShown(file, query) : null,
  };
}

export function readInbox(backend: Backend, account: string, query: InboxQuery): Inbox {
  const { limit, before = Number.MAX_SAFE_INTEGER } = query;
  const assistant = findAssistant(backend, account);
  if (!assistant) return { messages: [], more: false };
  const tasks = containersOf(backend, assistant).filter(({ type }) => type === 'task');
  const threads = [...threadsWith(backend, assistant), ...tasks].map(({ id }) => id);
  const rows = backend.database.all<Pick<AtomRow, 'body'> & { created: number }>(
    `SELECT body, created FROM atoms WHERE parent IN (SELECT value FROM json_each(?)) AND created < ?
     AND type = 'message' AND NOT buried AND (expires IS NULL OR expires > ?) ORDER BY created DESC LIMIT ?`,
    ...[JSON.stringify(threads), before, backend.now(), limit + 1],
  );
  const next = rows[limit];
  // The cursor is a time, so a page that ended among messages of one instant would lose the rest of them.
  const whole = dropRightWhile(rows, ({ created }) => created === next?.created);
  const messages = (whole.length > 0 ? whole : rows.slice(0, limit)).map((row) =>
    present(backend, assistant, atomOf(row), query),
  );
  return { messages, before: messages.at(-1)?.created, more: next !== undefined };
}
