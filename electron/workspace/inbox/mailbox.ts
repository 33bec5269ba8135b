import type { InboxPage, Mail } from '#shared/outbox/inbox.ts';
import type { Assistant, InboxMessage } from '#shared/worklyn/message.ts';
import { type JsonColumn, openDatabase } from '../../storage/database.ts';

const SCHEMA = `
  CREATE TABLE messages (id TEXT PRIMARY KEY, time INTEGER NOT NULL, isRead INTEGER NOT NULL, message TEXT NOT NULL);
  CREATE INDEX messagesByTime ON messages (time);
  CREATE INDEX unreadMessages ON messages (time) WHERE NOT isRead;
  CREATE TABLE facts (id INTEGER PRIMARY KEY, facts TEXT NOT NULL)`;

interface Facts {
  isKnown?: boolean;
  /** Where the server's older messages go on. Absent when the cache reaches the oldest one. */
  before?: string;
  assistant?: Assistant | null;
}

const FACTS: JsonColumn<Facts> = { table: 'facts', column: 'facts' };
const MESSAGES: JsonColumn<InboxMessage> = { table: 'messages', column: 'message' };
const SAVE =
  'INSERT INTO messages VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET time = excluded.time, message = excluded.message';

/** The cached inbox: an unbroken run of messages from the newest down, and which of them have been read. */
export interface Mailbox {
  facts(): Facts;
  has(id: string): boolean;
  /** Commits all of its changes or none. Gives the messages that it added as unread. */
  update(change: {
    facts?: Facts;
    messages?: InboxMessage[];
    areNews?: boolean;
    replacesAfter?: number;
  }): InboxMessage[];
  page(limit: number, throughId?: string): InboxPage;
  unread(limit: number): { count: number; messages: Mail[] };
  markRead(id?: string): void;
  close(): void;
}

export const timeOf = ({ created }: InboxMessage): number => Date.parse(created) || 0;

export function openMailbox(file: string): Mailbox {
  const database = openDatabase(file, [SCHEMA]);
  const has = (id: string): boolean => database.get('SELECT 1 FROM messages WHERE id = ?', id) !== undefined;
  const facts = (): Facts => database.json(FACTS, '')[0] ?? {};
  const count = (where: string, ...values: string[]): number =>
    database.value<number>(`SELECT count(*) FROM messages WHERE ${where}`, ...values) ?? 0;
  function newest(where: string, limit: number): Mail[] {
    const chosen = `WHERE ${where} ORDER BY time DESC, rowid LIMIT ?`;
    const rows = database.all<{ id: string; isRead: 0 | 1 }>(`SELECT id, isRead FROM messages ${chosen}`, limit);
    const read = new Set(rows.filter(({ isRead }) => isRead).map(({ id }) => id));
    return database.json(MESSAGES, chosen, limit).map((message) => ({ ...message, isRead: read.has(message.id) }));
  }

  return {
    facts,
    has,
    update: ({ messages = [], areNews, replacesAfter, ...change }) =>
      database.transaction(() => {
        const news = new Set(messages.filter(({ id, from }) => areNews && from !== 'you' && !has(id)));
        for (const message of messages) {
          database.run(SAVE, message.id, timeOf(message), Number(!news.has(message)), JSON.stringify(message));
        }
        if (replacesAfter !== undefined) {
          database.run(
            'DELETE FROM messages WHERE time > ? AND id NOT IN (SELECT value FROM json_each(?))',
            replacesAfter,
            JSON.stringify(messages.map(({ id }) => id)),
          );
        }
        database.run('INSERT OR REPLACE INTO facts VALUES (1, ?)', JSON.stringify({ ...facts(), ...change.facts }));
        return [...news];
      }),
    page(limit, throughId = '') {
      const length = Math.max(limit, count('time >= (SELECT time FROM messages WHERE id = ?)', throughId));
      const messages = newest('TRUE', length + 1);
      const { isKnown = false, before, assistant } = facts();
      const hasOlder = messages.length > length || before !== undefined;
      return { messages: messages.slice(0, length), hasOlder, isKnown, assistant };
    },
    unread: (limit) => ({ count: count('NOT isRead'), messages: newest('NOT isRead', limit) }),
    markRead: (id) =>
      void database.run('UPDATE messages SET isRead = 1 WHERE NOT isRead AND id = coalesce(?, id)', id ?? null),
    close: () => database.close(),
  };
}
