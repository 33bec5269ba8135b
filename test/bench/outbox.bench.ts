import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'es-toolkit';
import { digestsOf } from '#shared/outbox/deleted.ts';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { expect, worklynEnv } from '../support/app.ts';
import { test } from '../support/signed-in.ts';
import { percentile, report } from './report.ts';

const PENDING = 5000;
const TIMED_EDITS = 200;
const MOST_REQUESTS = 55;

// A note is no container, so the replica has nothing to crawl before the measuring starts.
const note = (n, set) => ({ id: `t${n}`, type: 'note', set });
const retype = (n, baseCursor) => ({ patch: note(n, { content: 'new' }), base: { content: 'old' }, baseCursor });
const KINDS = [
  retype,
  (n) => ({ patch: note(n, { status: 'done' }) }),
  (n, cursor) => ({
    patch: note(n, { deleted: true }),
    seen: { cursor, digests: digestsOf([{ id: `t${n}`, name: `Note ${n}`, content: 'old' }]) },
  }),
  (n) => ({ patch: note(`-new-${n}`, { name: 'New' }), isNew: true }),
];
const WORKLOADS = { 'text edits': retype, 'mixed edits': (n, cursor) => KINDS[n % KINDS.length](n, cursor) };

for (const [name, editOf] of Object.entries(WORKLOADS)) {
  test(`drain of ${name}`, async ({ signIn, server, proxy }) => {
    server.write(range(PENDING).map((n) => note(n, { name: `Note ${n}`, content: 'old' })));
    const head = server.head();
    const app = await signIn();
    await expect.poll(() => proxy.seen(({ at }) => at > performance.now() - 1000).length, { timeout: 120_000 }).toBe(0);
    proxy.setOffline(true);
    const edits = range(PENDING).map((n) => ({ key: `key${n}`, ...editOf(n, head) }));
    await app.queue(edits.slice(TIMED_EDITS));
    const saves = await app.page.evaluate(
      async ([workspaceId, timed]) => {
        const times = [];
        for (const edit of timed) {
          const start = performance.now();
          await globalThis.companion.call('outbox.queue', { workspaceId, edits: [edit] });
          times.push(performance.now() - start);
        }
        return times;
      },
      [app.workspaceId, edits.slice(0, TIMED_EDITS)],
    );

    const start = performance.now();
    proxy.setOffline(false);
    await app.wake();
    await app.expectUnsent(0);
    const pushes = proxy.seen('POST /sync');
    const during = proxy.seen(({ at }) => at > start && at <= pushes.at(-1).at);
    // Streams and heartbeats go on whatever is pending.
    const requests = during.filter(
      ({ path, headers }) => /^\/(sync|atoms)/.test(path) && headers.accept !== 'text/event-stream',
    );
    expect(server.head() - head).toBe(PENDING);
    report(`Outbox: ${PENDING.toLocaleString('en')} pending ${name} to distinct atoms`, [
      {
        measure: 'Requests to drain, reads included',
        ours: requests.length,
        target: MOST_REQUESTS,
        met: requests.length <= MOST_REQUESTS,
      },
      { measure: 'Of those, pushes', ours: requests.filter(({ method }) => method === 'POST').length },
      { measure: 'Reconnect to the last push', unit: 'ms', ours: pushes.at(-1).at - start },
      { measure: 'One more edit until it is on disk, p95', unit: 'ms', ours: percentile(saves, 0.95) },
    ]);
  });
}

test('a large file', async ({ launch, server, machine }) => {
  const megabytes = 1024;
  const path = join(machine.home, 'large.bin');
  writeFileSync(path, '');
  truncateSync(path, megabytes * 2 ** 20);
  server.write([{ id: 't0', type: 'task', set: { name: 'Backups' } }]);
  const app = await launch({ env: worklynEnv(server.url, server.account) });
  const workspaceId = await app.page
    .getByRole('navigation')
    .waitFor()
    .then(async () => (await app.state('workspaces')).shownId);
  const peakMegabytes = () =>
    app.electron.evaluate(({ app }) =>
      app.getAppMetrics().reduce((sum, { memory }) => sum + memory.peakWorkingSetSize / 1024, 0),
    );
  await app.go('/atom/t0');
  await app.page.getByRole('button', { name: 'Attach files' }).waitFor();
  const [before, head, start] = [await peakMegabytes(), server.head(), performance.now()];

  await app.page.locator('input[type=file]').setInputFiles(path);
  await expect.poll(() => server.head(), { timeout: 600_000 }).toBe(head + 1);
  const sent = performance.now();
  const [{ id }] = (await listAtoms(server.account.transport, { parent: 't0' })).value.atoms;
  await expect.poll(async () => (await app.status()).unsent).toBe(0);
  const opened = await app.call('files.open', { workspaceId, file: { id, version: 'another' } });
  expect(opened.value).toMatchObject({ size: megabytes * 2 ** 20, version: 'another' });
  report('Outbox: a 1 GB file, on loopback', [
    { measure: 'Attached until the server has it', unit: 's', ours: (sent - start) / 1000 },
    { measure: 'Downloaded again', unit: 's', ours: (performance.now() - sent) / 1000 },
    { measure: 'Rise in peak memory, all processes', unit: 'MB', ours: (await peakMegabytes()) - before },
  ]);
});
