import { debounce, Mutex } from 'es-toolkit';
import { Flag } from '../store/catalog.ts';
import { lowerBound } from '../store/columns.ts';
import type { Store } from '../store/store.ts';
import { SECRET_TYPE } from '../sync/context.ts';
import type { Term } from './fold.ts';
import type { IndexHost } from './index-host.ts';
import type { RemoteIndex } from './index-worker.ts';
import type { IndexedText, Watermark } from './text-index.ts';

const ATOMS_PER_UPDATE = 5000;

export interface Indexer {
  /** Indexes all that has been committed. Gives how many retired rows the index has let go of. */
  catchUp(): Promise<number>;
  /** About how many atoms `catchUp` would read. */
  countBehind(): Promise<number>;
  find(terms: Term[], types: number[] | undefined, limit: number): Promise<number[]>;
  stop(): void;
}

interface Session {
  index: RemoteIndex;
  stop(): void;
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

/** Keeps the search index in step with the store. The index runs only while it has work, and for `restMs` after a search. */
export function createIndexer(store: Store, host: IndexHost, restMs: number): Indexer {
  const updating = new Mutex();
  let session: Session | undefined;
  let users = 0;
  let isWanted = false;
  const rest = debounce(() => {
    isWanted = false;
    if (users === 0) stop();
  }, restMs);

  function useForSearch<Value>(work: (session: Session) => Promise<Value>): Promise<Value> {
    isWanted = true;
    rest();
    return use(work);
  }

  function stop(): void {
    session?.stop();
    session = undefined;
  }

  function start(): Session {
    const started = host.start();
    return { ...started, watermark: started.index.open(store.committed.seed) };
  }

  /** A damaged index is thrown away and made again, once. */
  async function use<Value>(work: (session: Session) => Promise<Value>, mayRebuild = true): Promise<Value> {
    session ??= start();
    const used = session;
    users++;
    try {
      await used.watermark;
      return await work(used);
    } catch (thrown) {
      if (session === used) {
        stop();
        await host.erase();
      }
      if (!mayRebuild) throw thrown;
      return await use(work, false);
    } finally {
      if (--users === 0 && !isWanted) stop();
    }
  }

  async function catchUp(current: Session): Promise<number> {
    let watermark = await current.watermark;
    for (let update = await nextUpdate(store, watermark); update; ) {
      watermark = update.watermark;
      // The next atoms are read while these are indexed.
      [update] = await Promise.all([
        nextUpdate(store, watermark),
        current.index.update(update.added, update.removed, watermark),
      ]);
      current.watermark = Promise.resolve(watermark);
    }
    return watermark.retiredCount;
  }

  return {
    stop,
    async catchUp() {
      await updating.acquire();
      return use(catchUp).finally(() => updating.release());
    },
    countBehind: () =>
      useForSearch(async ({ watermark }) => {
        const { nextSerial } = await watermark;
        return store.catalog.size - lowerBound(store.catalog.rows.serial, store.catalog.size, nextSerial);
      }),
    find: (terms, types, limit) => useForSearch(({ index }) => index.find(terms, types, limit)),
  };
}
