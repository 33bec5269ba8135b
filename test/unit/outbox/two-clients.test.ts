import { setImmediate } from 'node:timers/promises';
import { mapValues, omit, range } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Transport } from '#shared/http/transport.ts';
import type { Edit } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import { type PushAnswer, pullChanges } from '#shared/worklyn/sync-client.ts';
import { startWorklynServer } from '../../support/worklyn-server.ts';
import {
  type Computer,
  change,
  create,
  openComputer,
  ownAtoms,
  patchesOf,
  refusing,
  until,
  write,
} from './computer.ts';

const faultArbitrary = fc.constantFrom('none', 'none', 'none', 'lostAnswer', 'lostRequest', 'busy', 'forbidden');
const stepArbitrary = fc.record({
  who: fc.constantFrom(0, 1),
  target: fc.nat(20),
  action: fc.constantFrom(
    ...(['create', 'createShared', 'mark', 'mark', 'type', 'type', 'typeInAll', 'join'] as const),
    ...(['toggleNetwork', 'read', 'wait', 'wait', 'kill', 'retry'] as const),
  ),
});
type UserAction = typeof stepArbitrary extends fc.Arbitrary<infer Value> ? Value : never;

/** A computer with the smallest replica that follows the overlay's rules. */
interface Client {
  name: string;
  computer: Computer;
  confirmed: Map<string, Atom>;
  cursor: number;
  /** Each edit that is not a text edit sets one metadata key of its own, so that it can be traced. */
  marks: string[];
  typed: string[];
}

function view({ confirmed, computer }: Client): Map<string, Atom> {
  const atoms = new Map(confirmed);
  for (const { patch, isNew } of [...computer.overlay.values()].sort((one, other) => one.seq - other.seq)) {
    const atom = atoms.get(patch.id);
    if (atom || isNew) atoms.set(patch.id, applyPatch(atom, { ...patch, opId: '' }, new Date().toISOString()));
  }
  return atoms;
}

async function readFeed(client: Client, server: Transport): Promise<void> {
  const toReread = [...client.computer.overlay.values()].filter(({ applied }) => applied === 'reread');
  for (let more = true; more; ) {
    const pull = await pullChanges(server, client.cursor);
    if (!pull.ok) throw new Error(pull.error);
    for (const { atom } of pull.value.changes) if (atom) client.confirmed.set(atom.id, atom);
    ({ cursor: client.cursor, more } = pull.value);
  }
  const reached = [...client.computer.overlay.values()].filter(({ applied }) => Number(applied) <= client.cursor);
  client.computer.outbox.release([...toReread, ...reached].map(({ key }) => key));
}

function editsFor(client: Client, { action, target }: UserAction): Omit<Edit, 'key'>[] {
  const tasks = [...view(client).values()].filter(({ type }) => type === 'task');
  const atom = tasks[target % tasks.length] as Atom;
  const mark = (): Record<string, boolean> => {
    const name = `${client.name}${client.marks.length}`;
    client.marks.push(name);
    return { [`metadata.${name}`]: true };
  };
  const newText = (): string => {
    // Each text replaces the whole of the last, so the history must keep both.
    client.typed.push(`${client.typed.length}${client.name}_typed_this_text`);
    return client.typed.at(-1) as string;
  };
  const retype = ({ id, content = '' }: Atom) => ({
    ...change(id, { content: newText() }, { content }),
    baseCursor: client.confirmed.get(id)?.content === content ? client.cursor : undefined,
  });
  const id = `${client.name}-${client.marks.length}`;
  if (action === 'create') return [create(id, { ...mark(), parent: atom.id, content: newText() })];
  if (action === 'createShared') return [create(id, { ...mark(), src: `url:${target % 2}`, content: newText() })];
  if (action === 'mark') return [change(atom.id, mark())];
  if (action === 'join') return [{ patch: { id: atom.id, type: 'task', set: mark(), join: ['project'] } }];
  if (action === 'type') return [retype(atom)];
  return action === 'typeInAll' ? tasks.map(retype) : [];
}

async function play(client: Client, step: UserAction, server: Transport): Promise<void> {
  const { computer } = client;
  computer.queue(...editsFor(client, step));
  if (step.action === 'toggleNetwork') computer.isOnline = !computer.isOnline;
  if (step.action === 'read' && computer.isOnline) await readFeed(client, server);
  if (step.action === 'kill') await computer.restart();
  if (step.action === 'retry') computer.outbox.retry(computer.unsent().map(({ key }) => key));
  if (step.action === 'wait' && computer.isOnline) {
    const { length } = computer.requests;
    const isWaiting = (): boolean => computer.unsent().some(({ state }) => state === 'waiting');
    await until(() => expect(computer.requests.length > length + (step.target % 4) || !isWaiting()).toBe(true));
  }
  await setImmediate();
}

/** The first application of each mark, with the atom and the place in the feed that the server gave it. */
type Writes = Map<string, { opId: string; atomId: string; cursor: number }>;

function recording(server: Transport, writes: Writes, repeats: string[]): Transport {
  return async (path, init = {}) => {
    // A killed client hangs up, but the server finishes what it has been sent.
    const response = await server(path, { ...init, signal: undefined });
    const patches = patchesOf(path, init);
    const answers = patches.length > 0 ? ((await response.clone().json()) as PushAnswer[]) : [];
    for (const [index, answer] of answers.entries()) {
      const mark = Object.keys(patches[index]?.set ?? {})
        .find((key) => /^metadata\.[ab]\d/.test(key))
        ?.slice(9);
      if (!mark || answer.status !== 'applied') continue;
      if ((writes.get(mark)?.opId ?? answer.opId) !== answer.opId) repeats.push(mark);
      writes.set(mark, { opId: answer.opId, atomId: answer.atom.id, cursor: answer.cursor });
    }
    init.signal?.throwIfAborted();
    return response;
  };
}

function addFaults(computer: Computer, faults: string[]): void {
  // A server answers a repeated opId as it did before, so a fault may refuse only what it has not applied.
  const seen = new Set<string>();
  computer.intercept = async (path, init, forward) => {
    const fault = faults.shift();
    if (fault === 'lostRequest') throw new Error('no route');
    const patches = patchesOf(path, init);
    const victim = ['busy', 'forbidden'].includes(fault ?? '') && patches.find(({ opId }) => !seen.has(opId));
    for (const patch of patches) if (patch !== victim) seen.add(patch.opId);
    const response = await refusing(({ opId }) => (victim && opId === victim.opId ? fault : undefined))(
      path,
      init,
      forward,
    );
    if (fault === 'lostAnswer') throw new Error('connection reset');
    return response;
  };
}

function checkClient(client: Client, atoms: Record<string, Atom>, writes: Writes): void {
  const { outbox } = client.computer;
  const stuck = client.computer.unsent();
  const stuckJson = JSON.stringify(stuck.map(({ key }) => outbox.store.queue.items.get(key)));
  const lastCursors = new Map<string, number>();
  for (const mark of client.marks) {
    const written = writes.get(mark);
    expect(stuckJson.includes(`metadata.${mark}"`), `${mark} is applied or listed, not both`).toBe(!written);
    if (!written) continue;
    expect(atoms[written.atomId]?.metadata?.[mark]).toBe(true);
    expect(written.cursor, `${mark} is in order`).toBeGreaterThan(lastCursors.get(written.atomId) ?? 0);
    lastCursors.set(written.atomId, written.cursor);
  }

  const history = outbox.store.database.all<{ text: string }>('SELECT text FROM history');
  expect(history.map(({ text }) => text)).toEqual(expect.arrayContaining(client.typed));

  outbox.discard(stuck.map(({ key }) => key));
  expect(client.computer.overlay.size).toBe(0);
  const comparable = (all: Record<string, Atom>) => mapValues(all, (atom) => omit(atom, ['role']));
  expect(comparable(Object.fromEntries(view(client)))).toEqual(comparable(atoms));
}

test('two clients converge, and lose nothing, under lost answers, busy, renamed, refusals and kills', async () => {
  const faults = fc.array(faultArbitrary, { maxLength: 40, size: 'max' });
  const steps = fc.array(stepArbitrary, { minLength: 10, maxLength: 60, size: 'max' });
  const met = { renames: 0, refusals: 0, conflicts: 0 };

  const property = fc.asyncProperty(steps, fc.tuple(faults, faults), async (script, faultLists) => {
    const server = await startWorklynServer();
    const { transport } = server.account;
    const writes: Writes = new Map();
    const repeats: string[] = [];
    const clients = faultLists.map((list, index): Client => {
      const computer = openComputer(recording(transport, writes, repeats));
      addFaults(computer, [...list]);
      computer.isOnline = index === 0;
      return { name: index === 0 ? 'a' : 'b', computer, confirmed: new Map(), cursor: 0, marks: [], typed: [] };
    });
    try {
      await write(
        transport,
        create('project', {}, 'project'),
        ...range(6).map((n) => create(`t${n}`, { content: 'old' })),
      );
      for (const client of clients) await readFeed(client, transport);
      for (const step of script) await play(clients[step.who] as Client, step, transport);
      for (const { computer } of clients) await computer.drain();
      for (const client of clients) await readFeed(client, transport);

      const atoms = await ownAtoms(transport);
      expect(repeats).toEqual([]);
      for (const client of clients) {
        checkClient(client, atoms, writes);
        met.renames += client.computer.renames.length;
        met.refusals += client.computer.refused.length;
        met.conflicts += client.computer.outbox.counts.getState().conflicts;
      }
    } finally {
      for (const { computer } of clients) await computer.close();
      await server.close();
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 40, endOnFailure: true });
  expect(Math.min(...Object.values(met))).toBeGreaterThan(10);
}, 300_000);
