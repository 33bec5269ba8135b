import type { ListQuery, NewEdit, ReplicaReader, ShownAtom } from '#renderer/replica/api.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { textAt } from './metadata.ts';
import { predictFirst } from './predict.ts';
import { titleOf } from './title.ts';

export interface ThreadMessage {
  message: ShownAtom;
  /** Who wrote it, in words. */
  byline: string;
  author?: Atom;
  file?: Atom;
}

function bylineOf(message: Atom, author: Atom | undefined, userId: string): string {
  const named = textAt(message, 'agent') ?? (author && titleOf(author)) ?? textAt(message, 'email');
  if (named) return named;
  if (message.refs?.author) return 'Someone';
  const writer = textAt(message, 'writer') ?? message.ownerId;
  return writer === userId ? 'You' : (writer ?? 'Someone');
}

export interface ThreadQuery {
  id: string;
  userId: string;
  limit: number;
}

/** The latest messages under an atom, oldest first, and how many there are in all. */
export interface ThreadWindow {
  total: number;
  messages: ThreadMessage[];
}

function listQueryOf({ id, limit }: ThreadQuery): ListQuery {
  return { source: { kind: 'children', id }, types: ['message'], sort: 'created', limit };
}

export async function readThread(replica: ReplicaReader, query: ThreadQuery): Promise<ThreadWindow> {
  const { total, atoms } = await replica.list(listQueryOf(query));
  const ids = [...new Set(atoms.flatMap(({ refs }) => [refs?.author ?? [], refs?.file ?? []].flat()))];
  const named = ids.length > 0 ? await replica.getMany(ids) : [];
  const byId = new Map(named.map((atom) => [atom?.id, atom]));
  const messages = atoms.toReversed().map((message) => {
    const [author, file] = [byId.get(message.refs?.author), byId.get(message.refs?.file)];
    return { message, author, file, byline: bylineOf(message, author, query.userId) };
  });
  return { total, messages };
}

export function predictThread(shown: ThreadWindow, query: ThreadQuery, edit: NewEdit): ThreadWindow {
  const message = predictFirst(listQueryOf(query), edit);
  if (!message) return shown;
  const added = { message, byline: bylineOf(message, undefined, query.userId) };
  return { total: shown.total + 1, messages: [...shown.messages, added].slice(-query.limit) };
}
