import { debounce, Mutex } from 'es-toolkit';
import type { Term } from '#shared/fold.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import { DamagedStoreError, type Texts, type TextUpdate, type Watermark } from '../store/store.ts';
import type { IndexHost } from './index-host.ts';
import type { RemoteIndex } from './index-worker.ts';

export interface Indexer {
  /** Indexes all that has been committed. */
  catchUp(): Promise<void>;
  /** About how many atoms `catchUp` would read. */
  countBehind(): Promise<number>;
  find(terms: Term[], types: number[] | undefined, limit: number): Promise<number[]>;
}

/** One start of the index. */
interface Run {
  index: RemoteIndex;
  end: AbortController;
  watermark: Promise<Watermark>;
}

async function catchUp(texts: Texts, run: Run): Promise<void> {
  for (let update = await texts.after(await run.watermark); update; ) {
    const { added, removed, watermark }: TextUpdate = update;
    // The next atoms are read while these are indexed.
    [update] = await Promise.all([texts.after(watermark), run.index.update(added, removed, watermark)]);
    run.watermark = Promise.resolve(watermark);
  }
}

/** Keeps the search index in step with the store. It runs only while it has work, and for `restMs` after a search. */
export function createIndexer(texts: Texts, host: IndexHost, restMs: number, signal: AbortSignal): Indexer {
  const updating = new Mutex();
  let current: Run | undefined;
  let users = 0;
  let isWanted = false;
  const rest = debounce(() => {
    isWanted = false;
    if (users === 0) stop();
  }, restMs);
  signal.addEventListener('abort', stop);

  function start(): Run {
    const end = new AbortController();
    const index = host.start(end);
    return { index, end, watermark: index.open(texts.saved().seed) };
  }

  function stop(): void {
    current?.end.abort();
    current = undefined;
  }

  /** A damaged index is thrown away and made again, once. */
  async function use<Value>(work: (run: Run) => Promise<Value>, mayRebuild = true): Promise<Value> {
    signal.throwIfAborted();
    current ??= start();
    const run = current;
    users++;
    try {
      return await unlessAborted(
        run.watermark.then(() => work(run)),
        run.end.signal,
      );
    } catch (thrown) {
      if (thrown instanceof DamagedStoreError) throw thrown;
      if (current === run) {
        stop();
        await host.erase();
      }
      if (!mayRebuild) throw thrown;
      return await use(work, false);
    } finally {
      if (--users === 0 && !isWanted) stop();
    }
  }

  function useForSearch<Value>(work: (run: Run) => Promise<Value>): Promise<Value> {
    isWanted = true;
    rest();
    return use(work);
  }

  return {
    async catchUp() {
      await updating.acquire();
      await use((run) => catchUp(texts, run)).finally(() => updating.release());
    },
    countBehind: () => useForSearch(async ({ watermark }) => texts.countAfter(await watermark)),
    find: (terms, types, limit) => useForSearch(({ index }) => index.find(terms, types, limit)),
  };
}
