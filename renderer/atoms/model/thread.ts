import type { Replica, ShownAtom } from '#renderer/replica/api.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { textAt } from './metadata.ts';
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

/** The latest `limit` messages under an atom, oldest first, and how many there are in all. */
export async function readThread(
  replica: Replica,
  { id, userId, limit }: { id: string; userId: string; limit: number },
): Promise<{ total: number; messages: ThreadMessage[] }> {
  const source = { kind: 'children', id } as const;
  const { total, atoms } = await replica.list({ source, types: ['message'], sort: 'created', limit });
  const ids = [...new Set(atoms.flatMap(({ refs }) => [refs?.author ?? [], refs?.file ?? []].flat()))];
  const named = ids.length > 0 ? await replica.getMany(ids) : [];
  const byId = new Map(named.map((atom) => [atom?.id, atom]));
  const messages = atoms.toReversed().map((message) => {
    const [author, file] = [byId.get(message.refs?.author), byId.get(message.refs?.file)];
    return { message, author, file, byline: bylineOf(message, author, userId) };
  });
  return { total, messages };
}
