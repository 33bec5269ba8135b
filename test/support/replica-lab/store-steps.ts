import { Flag } from '#renderer/replica/store/catalog.ts';
import { compactIfDue, wipeGarbage } from '#renderer/replica/store/compaction.ts';
import { defineDatabase, readDatabase } from '#renderer/replica/store/database.ts';
import { Store } from '#renderer/replica/store/store.ts';

async function openStore(name) {
  const database = defineDatabase(name);
  const { head, log } = await readDatabase(database);
  return { database, store: new Store(database, head, log) };
}

/** Compacts a store that no engine has open, and gives how long that took and how many rows it freed. */
export async function compact(name) {
  const { database, store } = await openStore(name);
  const before = store.catalog.size;
  const start = performance.now();
  await compactIfDue(store, Infinity);
  database.close();
  return { ms: performance.now() - start, freed: before - store.catalog.size };
}

/** Takes each step on a new store, and gives what it holds after each. */
export async function takeSteps(steps) {
  const name = crypto.randomUUID();
  let { database, store } = await openStore(name);
  const actions = {
    put: (atoms) => store.transact(() => atoms.map((atom) => store.put(atom, store.catalog.keyOf(atom.id), true))),
    remove: (id) => store.transact(() => store.catalog.findId(id) >= 0 && store.remove(store.catalog.findId(id))),
    commit: () => store.commit(),
    checkpoint: () => store.checkpoint(Infinity),
    compact: () => wipeGarbage(store).then(() => store.commit()),
    async kill() {
      database.close();
      ({ database, store } = await openStore(name));
    },
  };
  const states = [];
  for (const [action, input] of steps) {
    await actions[action](input);
    const atoms = await store.readRows(store.catalog.where((row) => store.catalog.has(row, Flag.live)));
    const lines = (await database.segments.toArray()).flatMap((bytes) => new TextDecoder().decode(bytes).split('\n'));
    states.push({ atoms, idsOnDisk: lines.filter(Boolean).map((line) => JSON.parse(line).id) });
  }
  await database.delete();
  return states;
}
