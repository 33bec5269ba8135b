import type { CallResult } from '#shared/http/call.ts';
import { success } from '#shared/result.ts';
import { type FeedEvent, followChanges, readHead } from '#shared/worklyn/sync-client.ts';
import { applyChanges, type ChangeBatch } from './apply-changes.ts';
import { type SyncContext, setAside } from './context.ts';
import { findLandmarks, isAnotherHistory } from './history.ts';
import { planFullRead } from './plan.ts';
import { createPuller } from './pull-ahead.ts';

/** Past this many waiting events, pages are the cheaper way, and the only one that waits for the disk. */
const MAX_WAITING_EVENTS = 2000;

export interface FeedOptions {
  signal: AbortSignal;
  idleMs: number;
  /** Resolves when the store has room for more. */
  onApplied(batch?: ChangeBatch): Promise<void>;
  onHeard(): void;
  onAtHead(): void;
}

async function readAgain(
  context: SyncContext,
  { signal, onApplied }: FeedOptions,
  isRestored = false,
): Promise<CallResult<void>> {
  const head = await readHead(context.transport, signal);
  if (!head.ok) return head;
  await context.store.transact(() => planFullRead(context, head.value, isRestored));
  await onApplied();
  return findLandmarks(context, signal);
}

/** Pulls pages up to the head, unless everything has to be read again. */
export async function catchUp(
  context: SyncContext,
  options: FeedOptions,
  isAskedToReread: boolean,
): Promise<CallResult<void>> {
  const { store, transport } = context;
  let since = store.progress.cursor;
  const { landmarks, setAside } = store.progress;
  // Release 0.1.0 set aside atoms with a null field.
  if (since === null || (!landmarks && setAside.length > 0)) return readAgain(context, options);
  const isRestored = await isAnotherHistory(context, options.signal);
  if (!isRestored.ok) return isRestored;
  if (isRestored.value || isAskedToReread) return readAgain(context, options, isRestored.value);
  const pullFrom = createPuller(transport, options.signal);
  for (;;) {
    const pull = await pullFrom(since);
    // A page of the feed cannot be made smaller, but one of a listing can.
    if (pull.ok ? pull.value.reload : pull.code === 'oversized') return readAgain(context, options);
    if (!pull.ok) return pull;
    const { changes, malformed, cursor, more } = pull.value;
    if (cursor !== since) {
      const batch = { changes, malformed, cursor, hasGaps: cursor - since !== changes.length };
      await applyChanges(context, batch);
      await options.onApplied(batch);
    }
    if (!more) return store.progress.landmarks?.length ? success() : findLandmarks(context, options.signal);
    since = cursor;
  }
}

/** Follows one connection of the stream. True when it was left on purpose, for a pull. */
export async function follow(context: SyncContext, options: FeedOptions): Promise<boolean> {
  const leave = new AbortController();
  let received = context.store.progress.cursor ?? 0;
  let hasGaps = false;
  let waiting: ChangeBatch | undefined;
  let applying = Promise.resolve();

  const batchUpTo = (cursor: number): ChangeBatch => {
    if (!waiting) {
      const batch: ChangeBatch = { changes: [], malformed: [], cursor, hasGaps };
      waiting = batch;
      applying = applying.then(async () => {
        waiting = undefined;
        await applyChanges(context, batch);
        await options.onApplied(batch);
      });
      applying.catch(() => leave.abort());
    }
    hasGaps ||= cursor !== received + 1;
    received = cursor;
    if (waiting.changes.length >= MAX_WAITING_EVENTS) leave.abort();
    return Object.assign(waiting, { cursor, hasGaps });
  };

  const onEvent = (event: FeedEvent): void => {
    if (leave.signal.aborted) return;
    options.onHeard();
    if (event.type === 'change') {
      if (event.change.cursor > received) batchUpTo(event.change.cursor).changes.push(event.change);
    } else if (event.type === 'malformed') {
      if ((event.cursor ?? 0) > received) batchUpTo(event.cursor!).malformed.push(event.data);
      else setAside(context, [event.data]);
    } else if (event.type === 'reload' || event.head !== received) leave.abort();
    else {
      hasGaps = false;
      options.onAtHead();
    }
  };

  const signal = AbortSignal.any([options.signal, leave.signal]);
  await followChanges(context.transport, received, { signal, idleMs: options.idleMs, onEvent });
  await applying;
  return leave.signal.aborted;
}
