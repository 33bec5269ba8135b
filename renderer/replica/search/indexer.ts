import { debounce, Mutex } from 'es-toolkit';
import { unlessAborted } from '#shared/unless-aborted.ts';
import { Flag } from '../store/catalog.ts';
import { lowerBound } from '../store/columns.ts';
import { DamagedStoreError } from '../store/database.ts';
import type { Store } from '../store/store.ts';
import { SECRET_TYPE } from '../sync/context.ts';
import type { Term } from './fold.ts';
import type { IndexHost } from './index-host.ts';
import type { RemoteIndex } from './index-worker.ts';
import type { IndexedText, Watermark } from './text-index.ts';

const ATOMS_PER_UPDATE = 5000;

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

interface Update {
  added: IndexedText[];
  removed: number[];
  watermark: Watermark;
}

/** The next step from `from` towards what is on disk; the index must never get ahead of that. */
async function nextUpdate(store: Store, from: Watermark): Promise<Update | undefined> {
  const { catalog, committed } = store;
  if (from.nextSerial >= committed.nextSerial && from.retiredCount >= committed.retiredCount) return undefined;
  const { serial, retired, type } = catalog.rows;
  const firstNew = lowerBound(serial, catalog.size, from.nextSerial);
  const end = Math.min(firstNew + ATOMS_PER_UPDATE, lowerBound(serial, catalog.size, committed.nextSerial));
  const nextSerial = Math.min(end < catalog.size ? serial[end]! : Infinity, committed.nextSerial);
  const isRetiredBy = (row: number, count: number): boolean => !catalog.has(row, Flag.live) && retired[row]! <= count;
  const removed =
    from.retiredCount < committed.retiredCount
      ? catalog.where(
          (row) => row < firstNew && retired[row]! > from.retiredCount && isRetiredBy(row, committed.retiredCount),
        )
      : [];
  const rows: number[] = [];
  for (let row = firstNew; row < end; row++) {
    if (!isRetiredBy(row, committed.retiredCount) && catalog.words[type[row]!] !== SECRET_TYPE) rows.push(row);
  }
  const atoms = await store.read(rows.map((row) => serial[row]!));
  return {
    added: rows.flatMap((row, at): IndexedText[] => {
      const { name = '', content = '' } = atoms[at] ?? {};
      return name || content ? [[serial[row]!, type[row]!, name, content]] : [];
    }),
    removed: removed.map((row) => serial[row]!),
    watermark: { seed: from.seed, nextSerial, retiredCount: committed.retiredCount },
  };
}

async function catchUp(store: Store, run: Run): Promise<void> {
  for (let update = await nextUpdate(store, await run.watermark); update; ) {
    const { added, removed, watermark }: Update = update;
    // The next atoms are read while these are indexed.
    [update] = await Promise.all([nextUpdate(store, watermark), run.index.update(added, removed, watermark)]);
    run.watermark = Promise.resolve(watermark);
  }
}

/** Keeps the search index in step with the store. It runs only while it has work, and for `restMs` after a search. */
export function createIndexer(store: Store, host: IndexHost, restMs: number, signal: AbortSignal): Indexer {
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
    return { index, end, watermark: index.open(store.committed.seed) };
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
      await use((run) => catchUp(store, run)).finally(() => updating.release());
    },
    countBehind: () =>
      useForSearch(async ({ watermark }) => {
        const { nextSerial } = await watermark;
        return store.catalog.size - lowerBound(store.catalog.rows.serial, store.catalog.size, nextSerial);
      }),
    find: (terms, types, limit) => useForSearch(({ index }) => index.find(terms, types, limit)),
  };
}
