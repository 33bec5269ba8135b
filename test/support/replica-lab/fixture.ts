import { randomUUID } from 'node:crypto';
import { test as base, expect } from '@playwright/test';
import { createMachine } from '../app.ts';
import { startFaultProxy } from '../fault-proxy.ts';
import { startWorklynServer } from '../worklyn-server.ts';
import { buildLab, launchLab } from './lab.ts';

export { expect };

const QUICK = { backoff: { firstMs: 5, longestMs: 50 }, noticeMs: 5, upkeepMs: 100 };
export const OFTEN = { intervals: [10, 20, 50] };

/** A new server, a fault proxy before it, and a new replica of its first account, not yet started. */
export async function createRig(lab, serverOptions = {}) {
  const server = await startWorklynServer(serverOptions);
  const proxy = await startFaultProxy(server.url);
  const name = `replica-${randomUUID()}`;
  await lab.connect(name, proxy.url, server.account);
  await lab.page.evaluate(() => void Object.assign(globalThis.lab, { lost: [], isDiskFull: false }));
  const until = (status) => expect.poll(lab.status, OFTEN).toMatchObject(status);
  const list = (query = {}) => lab.ask('list', { source: { kind: 'all' }, limit: 100_000, ...query });
  /** Runs `use` in the page, on the replica's IndexedDB database; it must give a request. */
  const withDatabase = (use) =>
    lab.page.evaluate(`(async () => {
      const done = (request) => new Promise((onsuccess, onerror) => Object.assign(request, { onsuccess, onerror })).then(() => request.result);
      const database = await done(indexedDB.open('${name}'));
      const result = await done((${use})(database)).finally(() => database.close());
      return Array.isArray(result) ? result.map((bytes) => new TextDecoder().decode(bytes)).join('') : undefined;
    })()`);
  return {
    ...lab,
    withDatabase,
    storedText: () => withDatabase((database) => database.transaction('segments').objectStore('segments').getAll()),
    name,
    server,
    proxy,
    until,
    list,
    ids: async (query = {}) => (await list(query)).atoms.map(({ id }) => id),
    search: async (text, more = {}) => (await lab.ask('search', { text, limit: 20, ...more })).hits,
    start: ({ timings, ...options } = {}) =>
      lab.startEngine({ name, userId: server.account.userId, timings: { ...QUICK, ...timings }, ...options }),
    untilLive: () => until({ state: 'live', cursor: server.head() }),
    async close() {
      await lab.kill();
      await proxy.close();
      await server.close();
    },
  };
}

export const test = base.extend({
  lab: [
    async ({}, use) => {
      const machine = createMachine();
      const built = await buildLab();
      const lab = await launchLab(built.folder, machine);
      await use(lab);
      await lab.close();
      built.remove();
      machine.remove();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  serverOptions: [{}, { option: true }],
  rig: async ({ lab, serverOptions }, use) => {
    const rig = await createRig(lab, serverOptions);
    await use(rig);
    await rig.close();
  },
});
