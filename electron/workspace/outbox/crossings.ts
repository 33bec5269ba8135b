import { randomUUID } from 'node:crypto';
import { noop, uniq } from 'es-toolkit';
import type { Backoff } from '#shared/http/backoff.ts';
import type { Transport } from '#shared/http/transport.ts';
import type { TextField, TextWrites } from '#shared/outbox/edit.ts';
import { writesOf } from '#shared/outbox/text-writes.ts';
import { newEditItem } from './enqueue.ts';
import { isUnsent } from './item.ts';
import { type StepOutcome, startLane } from './lane.ts';
import { CROSSING_WINDOW_MS } from './merge-edit.ts';
import type { RecentText } from './recent-writes.ts';
import { readSince } from './server-text.ts';
import type { OutboxStore } from './store.ts';

/** How long after its last write a text is checked. After the last check, it is forgotten. */
const CHECKS_MS = [3000, 20_000, CROSSING_WINDOW_MS];

export interface CrossingOptions {
  store: OutboxStore;
  transport: Transport;
  signal: AbortSignal;
  backoff: Backoff;
  checksMs?: number[];
}

export interface CrossingWatch {
  /** Whether a text with these `writes` has all that was typed here. If it was crossed, mending starts at once. */
  holdsOwnEdits(atomId: string, field: TextField, writes: TextWrites): boolean;
  ended: Promise<void>;
}

/**
 * Another computer can read a text just before our write lands, and then write over it. Its write says whose writes
 * it holds. So each text is looked at again after it was written, and one that lacks our write is queued for mending.
 */
export function watchCrossings({
  store,
  transport,
  signal,
  backoff,
  checksMs = CHECKS_MS,
}: CrossingOptions): CrossingWatch {
  const { queue, recentWrites } = store;
  const [firstCheckMs = 0] = checksMs;
  const suspects = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  const nextCheckOf = ({ writtenAt }: RecentText, after: number): number | undefined =>
    checksMs.map((delay) => writtenAt + delay).find((at) => at > after);
  /** Such an edit mends the text itself when it goes, and needs the log until then. */
  const awaitsEdit = ({ atomId, field }: RecentText): boolean =>
    queue.editsOf(atomId).some((item) => isUnsent(item) && (item.mends === field || field in (item.base ?? {})));

  function wakeIn(ms: number): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      lane.wake();
    }, ms).unref();
  }

  async function step(): Promise<StepOutcome> {
    const now = Date.now();
    const texts = recentWrites.list().filter((text) => !awaitsEdit(text));
    const due = texts.filter((text) => suspects.has(text.atomId) || (nextCheckOf(text, text.checkedAt) ?? 0) <= now);
    suspects.clear();
    if (texts.length > 0) wakeIn(firstCheckMs);
    if (due.length === 0) return 'idle';

    const oldest = due.reduce((least, { cursor }) => Math.min(least, cursor), Number.POSITIVE_INFINITY);
    const atoms = await readSince(oldest, uniq(due.map(({ atomId }) => atomId)), transport, signal);
    if (!atoms.ok) return { stalled: atoms.error };
    queue.write((writer) => {
      for (const text of due.filter((each) => !awaitsEdit(each))) {
        const { atomId: id, atomType: type, field } = text;
        const atom = atoms.value.get(id);
        const canMend = typeof atom === 'object' && atom.role !== 'viewer';
        const needsMending = canMend && recentWrites.isCrossed(id, field, writesOf(atom, field));
        if (needsMending)
          writer.put({ ...newEditItem({ key: randomUUID(), patch: { id, type } }, writer), mends: field });
        if (needsMending || nextCheckOf(text, now)) recentWrites.markChecked(text, now);
        else recentWrites.forget(text);
      }
    });
    return 'idle';
  }

  const lane = startLane({ step, signal, backoff, onProblem: noop });
  queue.onChange(({ put, removed }) => put.length + removed.length > 0 && wakeIn(firstCheckMs));
  signal.addEventListener('abort', () => clearTimeout(timer));

  return {
    holdsOwnEdits(atomId, field, writes) {
      if (queue.editsOf(atomId).some(({ refusal, base = {} }) => refusal && field in base)) return false;
      if (!recentWrites.isCrossed(atomId, field, writes)) return true;
      suspects.add(atomId);
      lane.wake();
      return false;
    },
    ended: lane.ended,
  };
}
