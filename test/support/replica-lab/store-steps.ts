import { compact as withoutEmpty } from 'es-toolkit';
import { compactIfDue, wipeGarbage } from '#renderer/replica/store/compaction.ts';
import { defineDatabase, readDatabase } from '#renderer/replica/store/database.ts';
import { storeOn } from '#renderer/replica/store/open.ts';
import { PackedRows } from '#renderer/replica/store/packed-rows.ts';

/** With the parts behind the store's interface, which can force what the store does only when it is due. */
async function openStore(name) {
  const database = defineDatabase(name);
  const { head, log } = await readDatabase(database);
  const rows = new PackedRows(database, head, log);
  return { database, rows, store: storeOn(rows) };
}

/** Compacts a store that no engine has open, and gives how long that took and how many rows it freed. */
export async function compact(name) {
  const { database, rows } = await openStore(name);
  const before = rows.catalog.size;
  const start = performance.now();
  await compactIfDue(rows, Infinity);
  database.close();
  return { ms: performance.now() - start, freed: before - rows.catalog.size };
}

/** All that the store's interface says of these ids. */
async function describe(store, ids) {
  const keys = ids.map(store.keyOf);
  const idsOf = (some) => ids.filter((id) => some.has(store.keyOf(id)));
  const byId = (atoms) => Object.fromEntries(withoutEmpty(atoms).map((atom) => [atom.id, atom]));
  const { atoms: listed } = await store.shown.at(0).list({ source: { kind: 'all' }, limit: 1000 });
  return {
    atoms: byId(await store.read(keys)),
    listed: byId(listed),
    baseline: byId(await store.baseline.read(keys)),
    count: store.count(0).atoms,
    doubted: ids.filter((id) => store.get(store.keyOf(id))?.isDoubted),
    belowFirst: idsOf(store.below(keys[0])),
  };
}

/** Takes each step on a new store, and gives what it holds of `ids` after each. */
export async function takeSteps({ steps, ids }) {
  const name = crypto.randomUUID();
  let { database, rows, store } = await openStore(name);
  async function kill() {
    database.close();
    ({ database, rows, store } = await openStore(name));
  }
  const actions = {
    put: (atoms) => store.transact(() => atoms.map((atom) => store.put(atom, true))),
    remove: (id) => store.transact(() => store.remove(store.keyOf(id))),
    doubtAll: () => store.transact(store.doubtAll),
    keepBaseline: () => store.transact(store.baseline.keep),
    clearBaseline: () => store.transact(store.baseline.clear),
    commit: () => store.commit(),
    checkpoint: () => rows.checkpoint(Infinity),
    compact: () => wipeGarbage(rows).then(() => store.commit()),
    kill,
    async killInCheckpoint() {
      database.transaction = () => Promise.reject(new Error('killed before the head was written'));
      await rows.checkpoint(Infinity).catch(kill);
    },
  };
  const states = [];
  for (const [action, input] of steps) {
    await actions[action](input);
    const lines = (await database.segments.toArray()).flatMap((bytes) => new TextDecoder().decode(bytes).split('\n'));
    states.push({
      ...(await describe(store, ids)),
      idsOnDisk: lines.filter(Boolean).map((line) => JSON.parse(line).id),
    });
  }
  await database.delete();
  return states;
}
