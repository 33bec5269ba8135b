import { expose } from 'comlink';
import { Dexie } from 'dexie';
import MiniSearch from 'minisearch';
import { relayTransport } from '#shared/http/relay.ts';

// What a careful developer would write with each library: one awaited write a page, off the UI thread.

const MINISEARCH_OPTIONS = {
  fields: ['name', 'content'],
  searchOptions: { prefix: true, combineWith: 'AND', boost: { name: 8 } },
};

const rows = new Dexie('peer-dexie');
rows.version(1).stores({ atoms: 'id, [type+updated], parent, *parents', meta: '' });
let miniSearch: MiniSearch | undefined;

async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

async function* pages(relayId, path, next) {
  for (let query = ''; ; ) {
    const page = await (await relayTransport(relayId)(path + query)).json();
    yield page;
    if (!page.more) return;
    query = next(page);
  }
}

const ownPages = (relayId) =>
  pages(relayId, '/atoms?limit=200', ({ before }) => `&before=${encodeURIComponent(before)}`);

async function openRxDb() {
  const [{ createRxDatabase }, { getRxStorageDexie }] = await Promise.all([
    import('rxdb'),
    import('rxdb/plugins/storage-dexie'),
  ]);
  const text = (maxLength) => ({ type: 'string', maxLength });
  const schema = {
    version: 0,
    primaryKey: 'id',
    type: 'object',
    properties: { id: text(40), type: text(20), updated: text(24), parent: text(40), atom: { type: 'object' } },
    required: ['id', 'type', 'updated', 'parent'],
    indexes: [['type', 'updated'], 'parent'],
  };
  const database = await createRxDatabase({ name: 'peer-rxdb', storage: getRxStorageDexie(), multiInstance: false });
  return (await database.addCollections({ atoms: { schema } })).atoms;
}

expose({
  dexieSync: (relayId) =>
    timed(async () => {
      for await (const { atoms } of ownPages(relayId)) await rows.atoms.bulkPut(atoms);
    }),
  /** The limit for any store: these requests, four at a time as the replica makes them, with the answers thrown away. */
  requestOnly: (relayId, paths) =>
    timed(() => {
      const left = paths.values();
      const connection = async () => {
        for (const path of left) await (await relayTransport(relayId)(path)).body.pipeTo(new WritableStream());
      };
      return Promise.all(Array.from({ length: 4 }, connection));
    }),
  dexieCount: () => rows.atoms.count(),
  dexieCatchUp: (relayId, since) =>
    timed(async () => {
      for (let cursor = since, more = true; more; ) {
        const page = await (await relayTransport(relayId)(`/sync?since=${cursor}`)).json();
        await rows.transaction('rw', rows.tables, () =>
          Promise.all([rows.atoms.bulkPut(page.changes.map(({ atom }) => atom)), rows.meta.put(page.cursor, 'cursor')]),
        );
        ({ cursor, more } = page);
      }
    }),
  rxDbSync: (relayId) =>
    timed(async () => {
      const collection = await openRxDb();
      let count = 0;
      for await (const { atoms } of ownPages(relayId)) {
        const documents = atoms.map((atom) => ({
          id: atom.id,
          type: atom.type,
          updated: atom.updated,
          parent: atom.parent ?? '',
          atom,
        }));
        count += (await collection.bulkInsert(documents)).success.length;
      }
      return count;
    }),
  /** Only the indexing is timed, as if it were done on each page during the sync, and one save at the end. */
  async miniSearchBuild() {
    const index = new MiniSearch(MINISEARCH_OPTIONS);
    let ms = 0;
    for (let last = ''; ; ) {
      const atoms = await rows.atoms.where('id').above(last).limit(5000).toArray();
      if (atoms.length === 0) break;
      ms += (await timed(() => index.addAll(atoms))).ms;
      last = atoms.at(-1).id;
    }
    ms += (await timed(() => rows.meta.put(JSON.stringify(index), 'index'))).ms;
    return { ms, value: index.documentCount };
  },
  async miniSearchLoad() {
    miniSearch = MiniSearch.loadJSON(await rows.meta.get('index'), MINISEARCH_OPTIONS);
  },
  /** Like ours, it answers with the atoms. */
  async search({ text, limit }) {
    const ids = miniSearch
      .search(text)
      .slice(0, limit)
      .map(({ id }) => id);
    return { hits: (await rows.atoms.bulkGet(ids)).map((atom) => ({ atom })) };
  },
});
