import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keyBy, range } from 'es-toolkit';
import fc from 'fast-check';
import { sendCommand } from '#electron/platform/command-line/socket.ts';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { createMachine, expect, launchApp, test, worklynEnv } from '../support/app.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';

const STEPS = 60;
const task = (id, set) => ({ id, type: 'task', set });

/** The edits of step `n`, which touch one of the four tasks that both apps know. */
const ACTIONS = {
  mark: (n, id) => [{ patch: task(id, { [`metadata.step${n}`]: true }) }],
  retype: (n, id) => [{ patch: task(id, { content: `Text ${n}` }), base: { content: 'old' } }],
  addChild: (n, id) => [{ isNew: true, patch: task(`new${n}`, { parent: id }) }],
  addOrphan: (n) => [{ isNew: true, patch: task(`new${n}`, { parent: 'missing' }) }],
  addTwin: (n, id) => [
    { isNew: true, patch: task(`new${n}`, { src: `url:${id}` }) },
    { isNew: true, patch: task(`under${n}`, { parent: `new${n}` }) },
  ],
};

test('two real apps end equal to the server after one seeded history with faults and kills', async ({ server }) => {
  server.write(range(4).map((n) => task(`t${n}`, { content: 'old' })));
  const step = fc.record({
    who: fc.constantFrom(0, 1),
    id: fc.constantFrom('t0', 't1', 't2', 't3'),
    action: fc.constantFrom(...Object.keys(ACTIONS)),
    fault: fc.constantFrom('none', 'none', 'toggle', 'lose-answer', 'status'),
  });
  const steps = fc.sample(step, { seed: 5, numRuns: STEPS, unbiased: true });
  await using stack = new AsyncDisposableStack();
  const clients = [];
  for (const _ of range(2)) {
    const machine = stack.adopt(createMachine(), ({ remove }) => remove());
    const proxy = stack.adopt(await startFaultProxy(server.url), ({ close }) => close());
    const launch = () => launchApp(machine, { env: worklynEnv(proxy.url, server.account) });
    const client = stack.adopt({ machine, proxy, launch, app: await launch(), isOffline: false }, ({ app }) =>
      app.quit(),
    );
    await expect.poll(async () => (await client.app.status()).replica?.state).toBe('live');
    clients.push(Object.assign(client, { workspaceId: (await client.app.state('workspaces')).shownId }));
  }

  for (const [n, { who, id, action, fault }] of steps.entries()) {
    const client = clients[who];
    const { workspaceId } = client;
    if (fault === 'toggle') {
      client.isOffline = !client.isOffline;
      client.proxy.setOffline(client.isOffline);
    } else if (fault !== 'none') client.proxy.inject('POST /sync', { kind: fault, status: 503 }, 1);
    const edits = ACTIONS[action](n, id).map((edit, index) => ({ ...edit, key: `${n}.${index}` }));
    expect(await client.app.call('outbox.queue', { workspaceId, edits })).toMatchObject({ ok: true });
    await client.app.wake();
    if (n % 25 !== 24) continue;
    await client.app.kill();
    client.app = await client.launch();
  }

  const refusedIds = [];
  for (const { app, proxy, workspaceId } of clients) {
    proxy.heal();
    proxy.setOffline(false);
    await app.wake();
    const list = () => app.call('outbox.list', { workspaceId, limit: 1000 });
    await expect.poll(async () => (await list()).filter(({ state }) => state !== 'refused')).toEqual([]);
    refusedIds.push(...(await list()).map(({ atomId }) => atomId));
  }
  const atoms = keyBy((await listAtoms(server.account.transport, { limit: 200 })).value.atoms, ({ id }) => id);
  for (const [n, { id, action }] of steps.entries()) {
    if (action === 'mark') expect(atoms[id].metadata).toHaveProperty(`step${n}`);
    if (action === 'retype') expect(Object.values(atoms).map(({ content }) => content)).toContain(`Text ${n}`);
    if (action === 'addChild') expect(atoms[`new${n}`].parent).toBe(id);
    if (action === 'addTwin') expect(atoms[atoms[`under${n}`].parent].src).toBe(`url:${id}`);
    expect(refusedIds.includes(`new${n}`)).toBe(action === 'addOrphan');
  }
  for (const { app, machine, workspaceId } of clients) {
    await expect.poll(async () => (await app.status()).replica.cursor).toBe(server.head());
    await expect.poll(async () => (await app.call('outbox.pending', { workspaceId })).edits).toEqual([]);
    const file = join(machine.home, 'export.jsonl');
    await sendCommand(machine.profile, { name: 'export', file });
    const exported = readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(keyBy(exported, ({ id }) => id)).toEqual(atoms);
  }
});
