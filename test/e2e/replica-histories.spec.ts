import { setTimeout as delay } from 'node:timers/promises';
import { createRandom } from '../support/corpus.ts';
import { createRig, expect, OFTEN, test } from '../support/replica-lab/fixture.ts';
import { createModel } from '../support/replica-lab/model.ts';

// `REPLICA_SEEDS=100-400` runs other histories.
const [FIRST_SEED, LAST_SEED] = (process.env.REPLICA_SEEDS ?? '1-6').split('-').map(Number);
const ME = 'owner';
const TYPES = ['project', 'task', 'room', 'note', 'message'];
const EXPIRY_MS = 150;

function createHistory({ server }, random) {
  const model = createModel(ME);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const some = (test = () => true) => pick([...model.atoms.values()].filter(test));
  const container = () => some(({ type }) => TYPES.indexOf(type) < 3);
  const word = () => `w${Math.floor(random() * 1e9)}`;
  const log = [];

  function write(atom, change, writer = atom?.owner) {
    if (!atom) return;
    const edit = { id: atom.id, type: atom.type, ...change };
    if (server.write([edit], writer)[0].status !== 'applied') return;
    model.write(edit, writer);
    log.push(edit);
  }
  function grant(atom, role) {
    if (!atom) return;
    if (role) server.share(atom.id, ME, role);
    else server.revoke(atom.id, ME);
    model.share(atom.id, role);
    log.push({ id: atom.id, role });
  }
  function create() {
    const parent = random() < 0.65 ? some() : undefined;
    const owner = parent?.owner ?? pick([ME, 'teammate', 'teammate']);
    const set = { name: word(), ...(parent && { parent: parent.id }) };
    write({ id: `${owner}-${model.atoms.size}`, type: pick(TYPES), owner }, { set });
  }
  function join() {
    const [atom, into] = [some(), container()];
    if (!atom || !into) return;
    if (into.owner === ME && atom.owner !== ME) server.share(into.id, atom.owner, 'editor');
    write(atom, { join: [into.id] });
  }
  const theirs = () => some(({ owner }) => owner !== ME);
  const steps = [
    create,
    create,
    join,
    join,
    () => write(some(), { set: { name: word() } }),
    () => write(some(), { set: { name: word() }, quiet: true }),
    () => {
      const atom = some();
      const parent = some(({ owner }) => owner === atom.owner);
      write(atom, random() < 0.8 ? { set: { parent: parent.id } } : { unset: ['parent'] });
    },
    () => {
      const atom = some(({ parents }) => parents.length > 0);
      write(atom, { leave: [pick(atom?.parents ?? [])] });
    },
    () => grant(theirs(), pick(['viewer', 'editor'])),
    () => grant(model.atoms.get(pick(model.readable().filter(({ isShared }) => isShared))?.id), undefined),
    () => write(some(), { set: { deleted: true }, quiet: random() < 0.3 }),
    () =>
      write(
        some(({ deleted }) => deleted),
        { set: { deleted: false }, quiet: random() < 0.3 },
      ),
    () =>
      write(
        some(({ deleted }) => deleted),
        { set: { deleted: false } },
      ),
    () => random() < 0.4 && write(some(), { set: { expiresAt: new Date(Date.now() + EXPIRY_MS).toISOString() } }),
  ];
  return { model, log, create, step: () => pick(steps)() };
}

/** Gives a fault to about one request in four. */
function randomFault(random, { query }) {
  const cursor = query.get('before') ?? query.get('after');
  return [
    { kind: 'drop' },
    { kind: 'html', status: 502 },
    { kind: 'status', status: 503 },
    { kind: 'cut', afterBytes: 40 },
    // The page is old by the time that it arrives.
    ...Array(3).fill({ kind: 'rewrite', rewrite: (page) => delay(random() * 60, page) }),
    cursor && { kind: 'rewrite', rewrite: () => ({ atoms: [], more: true, before: cursor, after: cursor }) },
  ][Math.floor(random() * 32)];
}

const summary = ({ id, name, parent, parents = [], role }) => ({ id, name, parent, parents: parents.toSorted(), role });
const byId = (atoms) => atoms.map(summary).sort((a, b) => a.id.localeCompare(b.id));

async function expectEqualToModel(rig, readable) {
  const held = (await rig.list()).atoms;
  const expected = readable.filter(({ id, isFindable }) => isFindable || held.some((atom) => atom.id === id));
  expect(byId(held)).toEqual(byId(expected));
  return expected;
}

async function runHistory(rig, seed) {
  const random = createRandom(seed);
  const faults = createRandom(-seed);
  const start = () => rig.start({ pageSize: 2, timings: { upkeepMs: 2000, sharedMs: 500 } });
  rig.server.addAccount('teammate');
  const history = createHistory(rig, random);
  for (let count = 0; count < 14; count++) history.create();
  for (let count = 0; count < 20; count++) history.step();
  rig.proxy.addRule((request) => randomFault(faults, request) || undefined);
  await start();

  async function untilEqual() {
    await rig.untilLive();
    const story = history.log.map((entry) => JSON.stringify(entry)).join('\n');
    // Atoms expire a moment after the write that says so.
    await expect(() => expectEqualToModel(rig, history.model.readable()), story).toPass({ timeout: 5000, ...OFTEN });
  }

  for (let round = 0; round < 16; round++) {
    const fault = Math.floor(random() * 14);
    if (fault === 0) await rig.kill();
    if (fault === 1) rig.proxy.dropStreams();
    if (fault === 2 || fault === 3) rig.proxy.setOffline(true);
    for (let count = 1 + Math.floor(random() * 6); count > 0; count--) history.step();
    if (fault === 3) rig.server.forgetFeed();
    if (fault === 0) await start();
    if (fault === 4 || fault === 5) await untilEqual();
    rig.proxy.setOffline(false);
    // Not a wait for anything: it only varies how far the replica has come when the next writes land.
    await delay(random() * 40);
  }

  rig.proxy.heal();
  await untilEqual();
  const shared = history.model.readable().flatMap(({ id, isShared }) => (isShared ? id : []));
  await expect.poll(async () => (await rig.ids({ source: { kind: 'shared' } })).sort(), OFTEN).toEqual(shared.sort());
  await rig.kill();
  rig.proxy.setOffline(true);
  await start();
  const expected = await expectEqualToModel(rig, history.model.readable());
  const found = await rig.search('w', { limit: 1000 });
  expect(byId(found.map(({ atom }) => atom))).toEqual(byId(expected));
}

for (const feed of ['every-atom', 'roots']) {
  for (let seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
    test(`history ${seed} under faults ends equal to the model, with a feed that names ${feed}`, async ({ lab }) => {
      const rig = await createRig(lab, { feed });
      await runHistory(rig, seed).finally(rig.close);
    });
  }
}
