import type { CallFailure } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { MAX_PATCHES_PER_PUSH } from '#shared/worklyn/patch.ts';
import { pushPatches } from '#shared/worklyn/sync-client.ts';
import { holdRiskyDeletes } from './check-deletes.ts';
import { asTyped, type EditItem, isTransfer } from './item.ts';
import type { LaneOptions, StepOutcome } from './lane.ts';
import { mergeEdit } from './merge-edit.ts';
import type { Queue } from './queue.ts';
import { type ReadFailure, readAtoms, UNREADABLE } from './read-atoms.ts';
import { afterLookUp, toLookUp } from './renamed.ts';
import { noteRewound, textEditsBehind } from './rewound.ts';
import { createServerTextReader, type ServerText } from './server-text.ts';
import { type Settled, settle } from './settle.ts';
import { standings } from './standing.ts';
import type { OutboxStore } from './store.ts';
import { followWritten } from './written-since.ts';

/** Keeps a push within its time limit on a slow line. One larger patch travels alone. */
const PUSH_CHARACTERS = 2 ** 20;
/** When more edits than this meet a fault, it is the server that fails, and not their atoms. */
const MAX_FAULTY_EDITS = 8;

export interface PushOptions {
  store: OutboxStore;
  transport: Transport;
  signal: AbortSignal;
  onSettled(settled: Settled): void;
}

export function stalledBy(fault: CallFailure): StepOutcome {
  return { stalled: fault.status === 401 ? 'Sign in again to send it.' : fault.error };
}

/** An atom that the server cannot read keeps only its own edits waiting. */
function afterFailedRead(fault: ReadFailure, edits: EditItem[], resting: Set<string>): StepOutcome {
  const own = edits.filter(({ patch }) => patch.id === fault.atomId);
  if (own.length === 0 || resting.size >= MAX_FAULTY_EDITS) return stalledBy(fault);
  for (const { key } of own) resting.add(key);
  return 'busy';
}

const isAgentsAnswer = ({ patch }: EditItem): boolean => patch.set?.['metadata.agent'] !== undefined;

function nextBatch(queue: Queue, resting: Set<string>, limit: number): EditItem[] {
  const batch: EditItem[] = [];
  let characters = 0;
  for (const [item, standing] of standings(queue.items.values(), resting)) {
    if (standing !== 'ready' || item.kind !== 'edit' || isTransfer(item)) continue;
    // A push has one `from`.
    if (batch[0] && isAgentsAnswer(batch[0]) !== isAgentsAnswer(item)) break;
    characters += JSON.stringify(item.patch).length;
    if (batch.length > 0 && characters > PUSH_CHARACTERS) break;
    if (batch.push(item) === limit) break;
  }
  return batch;
}

/** Merges each text with the server's, and writes down what is about to be sent before the server can have it. */
function markAttempted(
  { queue, recentWrites }: OutboxStore,
  batch: EditItem[],
  texts: Map<string, ServerText>,
): EditItem[] {
  const marked = batch
    // While the texts were read, the user may have typed on or discarded.
    .filter(queue.isCurrent)
    .map((item): EditItem => {
      const found = texts.get(item.key);
      const text = item.isNew && found === 'missing' ? 'unchanged' : found;
      if (text === 'unreadable' && !item.attempted) return { ...item, refusal: UNREADABLE };
      if (text === 'missing' && !item.attempted) {
        return { ...item, refusal: { reason: 'It was deleted elsewhere, or is no longer shared with you.' } };
      }
      if (typeof text === 'object' || text === 'unchanged') return mergeEdit(item, text, recentWrites);
      return item.attempted ? item : { ...item, attempted: true };
    });
  const changed = marked.filter((item) => !queue.isCurrent(item));
  if (changed.length > 0) queue.write((writer) => changed.forEach(writer.put));
  return marked.filter(({ refusal }) => !refusal);
}

/** Each call sends one batch of patches. */
export function createPushStep({ store, transport, signal, onSettled }: PushOptions): LaneOptions['step'] {
  const { queue } = store;
  const serverText = createServerTextReader(queue, transport, signal);
  const feed = followWritten(transport, signal);
  let limit = MAX_PATCHES_PER_PUSH;

  async function lookUp(edits: EditItem[], resting: Set<string>): Promise<StepOutcome> {
    const atoms = await readAtoms(edits, transport, signal);
    if (!atoms.ok) return afterFailedRead(atoms, edits, resting);
    queue.write((writer) => {
      for (const item of edits.filter(queue.isCurrent)) writer.put(afterLookUp(item, atoms.value.get(item.key)));
    });
    return 'progressed';
  }

  async function push(resting: Set<string>): Promise<StepOutcome> {
    const candidates = nextBatch(queue, resting, limit);
    if (candidates.length === 0) return 'idle';
    const unknown = toLookUp(candidates, queue);
    if (unknown.length > 0) return lookUp(unknown, resting);
    const held = await holdRiskyDeletes(candidates, { queue, feed, transport, signal });
    if (!held.ok) return afterFailedRead(held, candidates, resting);
    if (held.value) return 'progressed';
    const texts = await serverText.read([...candidates, ...textEditsBehind(candidates, queue)]);
    if (!texts.ok) return afterFailedRead(texts, candidates, resting);
    if (
      noteRewound(
        store,
        [...texts.value.values()].filter((text) => typeof text === 'object'),
      )
    )
      return 'progressed';
    const batch = markAttempted(store, candidates, texts.value);
    const [first] = batch;
    if (!first) return 'progressed';

    const answers = await pushPatches(
      transport,
      {
        patches: batch.map(({ opId, patch }) => ({ ...patch, opId })),
        from: isAgentsAnswer(first) ? 'automation' : undefined,
      },
      signal,
    );
    for (const reader of [serverText, feed]) reader.notePush(answers.ok ? answers.value : []);
    if (!answers.ok) {
      if (answers.status !== 400 && answers.status !== 413 && answers.code !== 'oversized') return stalledBy(answers);
      // One bad patch can spoil a whole request: halve it until that patch is alone.
      limit = Math.ceil(batch.length / 2);
      if (batch.length === 1 && queue.items.has(first.key)) {
        queue.write((writer) => writer.put({ ...asTyped(first), refusal: { reason: answers.error } }));
      }
      return 'progressed';
    }
    limit = Math.min(MAX_PATCHES_PER_PUSH, limit * 2);
    const settled = queue.write((writer) => settle(store, writer, batch, answers.value));
    for (const key of settled.busyKeys) resting.add(key);
    onSettled(settled);
    return settled.busyKeys.length === batch.length ? 'busy' : 'progressed';
  }

  return async (resting) => {
    let outcome: StepOutcome | undefined;
    try {
      outcome = await push(resting);
      return outcome;
    } finally {
      if (outcome !== 'progressed') for (const reader of [serverText, feed]) reader.forget();
    }
  };
}
