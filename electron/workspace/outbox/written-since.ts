import { type CallResult, isTemporary } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { idDigest, textDigests } from '#shared/outbox/deleted.ts';
import { success } from '#shared/result.ts';
import { type PushAnswer, pullChanges } from '#shared/worklyn/sync-client.ts';

/** Digests of an atom as it was last written. */
export interface Written {
  id: number;
  parent: number | undefined;
  texts: number[];
}

/** Follows the feed while a queue drains, so that many deletes share one read of it. */
export interface WrittenSince {
  /** At least the atoms that others wrote after `cursor`, or `undefined` when the feed cannot tell. */
  read(cursor: number, mostPages: number): Promise<CallResult<Written[] | undefined>>;
  notePush(answers: PushAnswer[]): void;
  /** Call it whenever sending pauses: what was read is then no longer fresh. */
  forget(): void;
}

export function followWritten(transport: Transport, signal: AbortSignal): WrittenSince {
  let watch: { from: number; cursor: number; isCurrent: boolean; atoms: Map<string, Written> } | undefined;
  return {
    async read(from, mostPages) {
      if (!watch || from < watch.from) watch = { from, cursor: from, isCurrent: false, atoms: new Map() };
      for (let pages = 0; !watch.isCurrent; pages++) {
        if (pages === mostPages) return success(undefined);
        const pull = await pullChanges(transport, watch.cursor, signal);
        if (!pull.ok) return isTemporary(pull) && pull.code !== 'malformed' ? pull : success(undefined);
        const { changes, reload, malformed, more, cursor } = pull.value;
        // The feed never tells what was written in a tree while it was `gone`.
        if (reload || malformed.length > 0 || changes.some(({ gone }) => gone)) return success(undefined);
        for (const { atom } of changes) {
          if (!atom || atom.deleted) continue;
          const parent = atom.parent === undefined ? undefined : idDigest(atom.parent);
          watch.atoms.set(atom.id, { id: idDigest(atom.id), parent, texts: textDigests(atom) });
        }
        watch.cursor = cursor;
        watch.isCurrent = !more;
      }
      return success([...watch.atoms.values()]);
    },
    notePush(answers) {
      if (!watch) return;
      const count = countUninterrupted(answers, watch.cursor);
      watch.isCurrent = count > 0;
      watch.cursor += count;
    },
    forget() {
      watch = undefined;
    },
  };
}

/** How many writes a push made straight after `cursor`. It is 0 when any other write came between. */
export function countUninterrupted(answers: PushAnswer[], cursor: number): number {
  const cursors = answers.flatMap((answer) => (answer.status === 'applied' ? [answer.cursor] : []));
  return cursors.every((next, index) => next === cursor + index + 1) ? cursors.length : 0;
}
