import { type CallResult, isTemporary } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { success } from '#shared/result.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { type Pull, type PushAnswer, pullChanges } from '#shared/worklyn/sync-client.ts';
import { changesText, type EditItem, isUnsent } from './item.ts';
import type { Queue } from './queue.ts';
import { READS_AT_ONCE, type ReadAtom, readAtoms } from './read-atoms.ts';

/** What the server holds now, against an edit's base. */
export type ServerText = ReadAtom | 'unchanged';

export interface ServerTextReader {
  /** By the key of each text edit in `batch`. */
  read(batch: EditItem[]): Promise<CallResult<Map<string, ServerText>>>;
  /** Takes the answers of the push that followed the last read. */
  notePush(answers: PushAnswer[]): void;
  /** Call it whenever sending pauses: what was read is then no longer fresh. */
  forget(): void;
}

/** Follows the feed for the atoms of many waiting edits, from the oldest of their bases. */
interface Watch {
  cursor: number;
  isCurrent: boolean;
  keys: Set<string>;
  /** An atom that the feed cannot speak for is left out. */
  texts: Map<string, Atom | 'unchanged'>;
}

const isWatchable = (item: EditItem): boolean => changesText(item) && item.baseCursor !== undefined;

function startWatch(queue: Queue): Watch {
  const watch: Watch = { cursor: Number.POSITIVE_INFINITY, isCurrent: false, keys: new Set(), texts: new Map() };
  for (const item of queue.items.values()) {
    if (item.kind !== 'edit' || !isUnsent(item) || item.refusal || !isWatchable(item)) continue;
    watch.cursor = Math.min(watch.cursor, item.baseCursor ?? 0);
    watch.keys.add(item.key);
    watch.texts.set(item.patch.id, 'unchanged');
  }
  return watch;
}

/** A `gone` root may hide any of the atoms, and the feed never tells what was written while they were hidden. */
function tellsAll({ reload, malformed, changes }: Pull): boolean {
  return !reload && malformed.length === 0 && changes.every(({ atom }) => atom);
}

async function catchUp(watch: Watch, transport: Transport, signal: AbortSignal): Promise<CallResult<undefined>> {
  for (let pages = 0; !watch.isCurrent && watch.texts.size > 0; pages++) {
    const pull = await pullChanges(transport, watch.cursor, signal);
    if (!pull.ok && isTemporary(pull)) return pull;
    // Past one page for each atom, reading the atoms is cheaper.
    if (!pull.ok || !tellsAll(pull.value) || pages > watch.texts.size) {
      watch.texts.clear();
      break;
    }
    for (const { atom } of pull.value.changes) {
      if (atom?.deleted) watch.texts.delete(atom.id);
      else if (atom && watch.texts.has(atom.id)) watch.texts.set(atom.id, atom);
    }
    watch.cursor = pull.value.cursor;
    watch.isCurrent = !pull.value.more;
  }
  return success();
}

/** What has become of each atom since `cursor`, from the feed where that can tell. */
export async function readSince(
  cursor: number,
  ids: string[],
  transport: Transport,
  signal: AbortSignal,
): Promise<CallResult<Map<string, ServerText>>> {
  const watch: Watch = {
    cursor,
    isCurrent: false,
    keys: new Set(),
    texts: new Map(ids.map((id) => [id, 'unchanged'])),
  };
  const caughtUp = await catchUp(watch, transport, signal);
  if (!caughtUp.ok) return caughtUp;
  const unknown = ids.filter((id) => !watch.texts.has(id)).map((id) => ({ key: id, patch: { id } }));
  const read = await readAtoms(unknown, transport, signal);
  return read.ok ? success(new Map<string, ServerText>([...watch.texts, ...read.value])) : read;
}

/**
 * Learns the server's text just before each push. For a long queue it reads the feed once, and again only when a
 * push's cursors show that another write came between.
 */
export function createServerTextReader(queue: Queue, transport: Transport, signal: AbortSignal): ServerTextReader {
  let watch: Watch | undefined;
  return {
    async read(batch) {
      const edits = batch.filter(changesText);
      if (edits.filter((item) => isWatchable(item) && !watch?.keys.has(item.key)).length > READS_AT_ONCE) {
        watch = startWatch(queue);
      }
      const texts = new Map<string, ServerText>();
      if (watch && edits.length > 0) {
        const caughtUp = await catchUp(watch, transport, signal);
        if (!caughtUp.ok) return caughtUp;
        for (const { key, patch } of edits) {
          const text = watch.keys.has(key) && watch.texts.get(patch.id);
          if (text) texts.set(key, text);
        }
      }
      const unknown = edits.filter(({ key }) => !texts.has(key));
      const read = await readAtoms(unknown, transport, signal);
      return read.ok ? success(new Map([...texts, ...read.value])) : read;
    },
    notePush(answers) {
      if (!watch) return;
      const cursors = answers.flatMap((answer) => (answer.status === 'applied' ? [answer.cursor] : []));
      const { cursor } = watch;
      watch.isCurrent = cursors.length > 0 && cursors.every((next, index) => next === cursor + index + 1);
      if (watch.isCurrent) watch.cursor += cursors.length;
    },
    forget() {
      watch = undefined;
    },
  };
}
