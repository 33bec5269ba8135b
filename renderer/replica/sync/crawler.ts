import { createBackoff } from '#shared/http/backoff.ts';
import type { CallFailure, CallResult } from '#shared/http/call.ts';
import { success } from '#shared/result.ts';
import { readHead } from '#shared/worklyn/sync-client.ts';
import { type Job, Priority } from '../store/job-queue.ts';
import type { SyncContext } from './context.ts';
import { splitSlice } from './own-listing.ts';
import { readPage } from './read-page.ts';
import { sweep } from './sweep.ts';

const MAX_CONNECTIONS = 4;

export interface CrawlerOptions {
  /** Listings wait while there is none, since the feed may be about to make them pointless. */
  connection(): AbortSignal | undefined;
  backoff: Parameters<typeof createBackoff>[0];
  /** Resolves when the store has room for more. */
  onStep(job: Job): Promise<void>;
  /** The feed is behind the head that was just read. */
  onBehind(): void;
  onFault(thrown: unknown): void;
}

export interface Crawler {
  /** Starts as many jobs as may run now. */
  pump(): void;
  /** Why the last read failed, until one succeeds. */
  problem(): CallFailure | undefined;
}

export function createCrawler(context: SyncContext, options: CrawlerOptions): Crawler {
  const { store } = context;
  const { jobs } = store;
  const running = new Set<Job>();
  /** Running jobs that have failed, and wait to be tried again. */
  const resting = new Set<Job>();
  const backoff = createBackoff(options.backoff);
  let problem: CallFailure | undefined;

  function nextJob(): Job | undefined {
    const firstIdle = (priority: number): Job | undefined => jobs.upTo(priority).find((job) => !running.has(job));
    const urgent = firstIdle(Priority.roots) ?? (splitSlice(jobs) ? firstIdle(Priority.roots) : undefined);
    // Own atoms are made searchable before the crawl takes the processor.
    if (urgent || store.progress.indexedAt < 0) return urgent;
    // A shared tree that is being read will call for more reads, and own containers must not take their connections.
    const isInTrees = running.values().some((job) => job.priority <= Priority.trees && !resting.has(job));
    const job = firstIdle(isInTrees ? Priority.trees : running.size > 0 ? Priority.unlikelyMembers : Priority.sweep);
    return job?.kind === 'sweep' && (store.progress.cursor ?? 0) < store.progress.listedUntil ? undefined : job;
  }

  async function step(job: Job, signal: AbortSignal): Promise<CallResult<void>> {
    if (job.kind !== 'head' && job.kind !== 'sweep') return readPage(context, job, signal);
    const head = job.kind === 'head' ? await readHead(context.transport, signal) : undefined;
    if (head && !head.ok) return head;
    const result = await store.transact(() => {
      // Something more urgent was planned meanwhile.
      if (jobs.upTo(job.priority).next().value !== job) return success();
      if (!head) return sweep(context);
      jobs.end('head');
      Object.assign(store.progress, { listedUntil: head.value, hasListedSince: false });
      return success();
    });
    if (head && head.value !== store.progress.cursor) options.onBehind();
    return result;
  }

  async function run(job: Job, signal: AbortSignal): Promise<void> {
    const result = await step(job, signal);
    if (result.ok && problem) backoff.reset();
    problem = result.ok || signal.aborted ? undefined : result;
    await options.onStep(job);
    if (!result.ok) {
      resting.add(job);
      pump();
      await backoff.wait(signal);
      resting.delete(job);
      if (jobs.isCurrent(job)) jobs.put(job);
    }
    running.delete(job);
    pump();
  }

  function pump(): void {
    const signal = options.connection();
    while (signal && !signal.aborted && running.size < MAX_CONNECTIONS) {
      const job = nextJob();
      if (!job) return;
      running.add(job);
      run(job, signal).catch(options.onFault);
    }
  }

  return { pump, problem: () => (jobs.size > 0 ? problem : undefined) };
}
