import { createBackoff } from '#shared/http/backoff.ts';
import type { CallFailure, CallResult } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { success } from '#shared/result.ts';
import { Priority } from '../store/job-queue.ts';
import type { Store } from '../store/store.ts';
import type { ChangeBatch } from './apply-changes.ts';
import type { SyncContext } from './context.ts';
import { createCrawler } from './crawler.ts';
import { catchUp, type FeedOptions, follow } from './feed.ts';
import { planSweep } from './plan.ts';

const MAX_UNWRITTEN_ATOMS = 4000;
/** Reads that found nothing are not worth a commit each: repeating a few after a kill costs less. */
const MAX_UNSAVED_JOBS = 200;
const SAVE_HEARD_AT_MS = 300_000;
/** Less than this is the header's rounding and the network's delay. */
const MIN_CLOCK_SKEW_MS = 3000;

export interface SyncTimings {
  /** A stream with no byte for this long is reopened. */
  idleMs: number;
  backoff: { firstMs: number; longestMs: number };
}

export interface SyncOptions extends Omit<SyncContext, 'watches'> {
  signal: AbortSignal;
  timings: SyncTimings;
  /** After a fault of the store, syncing waits while what is held stays browsable. */
  pause?: { problem: CallFailure; until: Promise<void> };
  /** The store, the queue or the connection may have changed; `batch` is what the feed brought. */
  onProgress(batch?: ChangeBatch): void;
  /** The server has just said that the feed holds nothing more. */
  onAtHead(): void;
  /** A catch-up has ended, well or not. */
  onCaughtUp(): void;
  onFault(thrown: unknown): void;
}

export interface Sync {
  problem(): CallFailure | undefined;
  /** Nothing is left to read. */
  isLive(): boolean;
  /** Own atoms and shared trees are all here. Only what others may have put in own containers is left to ask for. */
  isReady(): boolean;
  /** Changes the queue, and sets to work on it. */
  plan(change: () => void): void;
  /** Drops every request and wait, and starts again at once. */
  reconnect(): void;
  /** Reads everything again, as after a `reload`. It resolves when that has begun, or cannot. */
  readAgain(): Promise<CallResult<undefined>>;
}

/** Expiry goes by the server's clock, so that a wrong one here hides nothing early. */
function withClockReading(transport: Transport, { progress }: Store): Transport {
  return async (path, init) => {
    const response = await transport(path, init);
    const skew = Date.parse(response.headers.get('date') ?? '') - Date.now();
    if (response.ok && !Number.isNaN(skew)) progress.clockSkew = Math.abs(skew) < MIN_CLOCK_SKEW_MS ? 0 : skew;
    return response;
  };
}

/** Keeps the store equal to what the account can read, until `signal` aborts. */
export function startSync(options: SyncOptions): Sync {
  const { store, signal, timings, onProgress, onFault } = options;
  const transport = withClockReading(options.transport, store);
  const context: SyncContext = { ...options, transport, watches: new Set() };
  const backoff = createBackoff(timings.backoff);
  let listings = new AbortController();
  let round = new AbortController();
  let isCaughtUp = false;
  let askedToReadAgain: PromiseWithResolvers<CallResult<undefined>> | undefined;
  let problem = options.pause?.problem;
  signal.addEventListener('abort', reconnect);

  async function save(): Promise<void> {
    const committed = store.commit().then(() => onProgress(), onFault);
    if (store.unwrittenCount > MAX_UNWRITTEN_ATOMS) await committed;
  }

  function onHeard(): void {
    store.progress.heardAt = Date.now();
    if (Math.abs(Date.now() - (store.savedProgress.heardAt ?? 0)) > SAVE_HEARD_AT_MS) void save();
  }

  const crawler = createCrawler(context, {
    backoff: timings.backoff,
    connection: () => (isCaughtUp ? listings.signal : undefined),
    onBehind: () => round.abort(),
    onFault,
    async onStep(job) {
      onProgress();
      const isWorthSaving = !store.isSaved || store.jobs.unsavedCount > MAX_UNSAVED_JOBS;
      if (isWorthSaving || job.priority >= Priority.head) await save();
    },
  });

  async function runRound(): Promise<void> {
    const feed: FeedOptions = {
      signal: round.signal,
      idleMs: timings.idleMs,
      onAtHead: options.onAtHead,
      onHeard() {
        backoff.reset();
        onHeard();
      },
      onApplied(batch) {
        problem = undefined;
        onProgress(batch);
        crawler.pump();
        return save();
      },
    };
    isCaughtUp = false;
    const asked = askedToReadAgain;
    const result = await catchUp(context, feed, asked !== undefined);
    if (feed.signal.aborted) return;
    asked?.resolve(result.ok ? success() : result);
    if (asked) askedToReadAgain = undefined;
    problem = result.ok ? undefined : result;
    isCaughtUp = result.ok;
    if (result.ok) {
      onHeard();
      await store.commit();
      options.onAtHead();
    } else if (store.progress.heardAt !== store.savedProgress.heardAt) await save();
    crawler.pump();
    onProgress();
    options.onCaughtUp();
    const before = store.progress.cursor;
    const mustPull = result.ok && (await follow(context, feed));
    // A stream that asks for a pull at once, again and again, must not make a busy loop.
    if (!mustPull || store.progress.cursor === before) await backoff.wait(feed.signal);
  }

  async function run(): Promise<void> {
    await options.pause?.until;
    // Atoms may have expired while the app was not running.
    if (store.progress.cursor !== null) planSweep(store);
    for (; !signal.aborted; round = new AbortController()) await runRound();
  }

  function reconnect(): void {
    listings.abort();
    if (!signal.aborted) listings = new AbortController();
    round.abort();
    backoff.reset();
  }

  run().catch(onFault);
  return {
    reconnect,
    readAgain() {
      askedToReadAgain ??= Promise.withResolvers();
      reconnect();
      return askedToReadAgain.promise;
    },
    problem: () => problem ?? crawler.problem(),
    isReady: () => isCaughtUp && store.jobs.countAt(Priority.roots) + store.jobs.countAt(Priority.trees) === 0,
    isLive() {
      const { cursor, listedUntil } = store.progress;
      return isCaughtUp && store.jobs.size === 0 && (cursor ?? -1) >= listedUntil;
    },
    plan(change) {
      store.transact(change).then(crawler.pump, onFault);
    },
  };
}
