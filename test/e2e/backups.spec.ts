import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, expectAccessible, runCommand, test, worklynEnv } from '../support/app.ts';
import { DAMAGE } from '../support/damage.ts';

/** Talks to the local workspace as a script would. */
async function scriptFor(app) {
  await expect.poll(app.status).toMatchObject({ local: {}, replica: { state: 'live' } });
  async function send(path, body = undefined) {
    const { url, tokenFile } = (await app.status()).local;
    const headers = { authorization: `Bearer ${readFileSync(tokenFile, 'utf8')}`, 'content-type': 'application/json' };
    return (
      await fetch(url + path, body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers })
    ).json();
  }
  return {
    ownIds: async () => (await send('/atoms')).atoms.map(({ id }) => id).sort(),
    read: (id) => send(`/atoms/${id}`),
    write: (id, set, type = 'note') => send('/sync', { patches: [{ opId: crypto.randomUUID(), id, type, set }] }),
  };
}

test('Settings backs up and restores, and the restore stays', async ({ launch }) => {
  const app = await launch({ args: ['--local'] });
  const { page } = app;
  const { read, write } = await scriptFor(app);
  await write('plan', { name: 'Plan', content: 'Early text' });
  await app.go('/settings');
  const backups = page.getByRole('region', { name: 'Backups' });
  await backups.getByRole('button', { name: 'Back up now' }).click();
  await expect(backups).toContainText('Made by you');

  await write('later', { name: 'Made later' });
  const workspaceId = (await app.state('workspaces')).shownId;
  const patch = { id: 'plan', type: 'note', set: { content: 'Late text' } };
  await app.call('outbox.queue', { workspaceId, edits: [{ key: 'typed', patch, base: { content: 'Early text' } }] });
  await expect.poll(() => read('plan')).toMatchObject({ content: 'Late text' });
  const late = await read('plan');
  await backups.getByRole('group', { name: 'Made by you' }).getByRole('button').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Restore' }).click();
  await expect(backups).toContainText('Before a restore');
  await expectAccessible(page);

  await app.go('/list/notes');
  await expect(page.getByRole('main')).toContainText('Early text');
  await expect(page.getByRole('main')).not.toContainText('Made later');
  await expect.poll(app.status).toMatchObject({ replica: { state: 'live' }, unsent: 0, damaged: [] });
  // The record of whose writes the text holds stays, or the app would take its edit for crossed and write it again.
  expect(await read('plan')).toEqual({ ...late, content: 'Early text', updated: expect.any(String) });
});

for (const hasBackup of [true, false]) {
  test(`a lost database is named, and the offline copy is put back (${hasBackup ? 'over a' : 'with no'} backup)`, async ({
    launch,
    machine,
  }) => {
    const first = await launch({ args: ['--local'] });
    const before = await scriptFor(first);
    await before.write('plan', { name: 'Plan', content: 'Early text' });
    await before.write('key', { name: 'Key', content: 'hunter2' }, 'secret');
    if (hasBackup) await first.call('backups.create');
    await before.write('key', { name: 'Renamed key' }, 'secret');
    await before.write('plan', { content: 'Late' });
    // Typed in the app so lately that it is still watched for a crossing.
    const workspaceId = (await first.state('workspaces')).shownId;
    const patch = { id: 'plan', type: 'note', set: { content: 'Late text' } };
    await first.call('outbox.queue', { workspaceId, edits: [{ key: 'typed', patch, base: { content: 'Late' } }] });
    await expect.poll(first.status).toMatchObject({ unsent: 0 });
    await before.write('later', { name: 'Made later' });
    await first.go('/list/notes');
    await expect(first.page.getByRole('main')).toContainText('Made later');
    const ids = await before.ownIds();
    await first.quit();
    rmSync(join(machine.profile, 'local', 'worklyn.sqlite'));
    if (!hasBackup) {
      rmSync(join(machine.profile, 'backups'), { recursive: true, force: true });
      const exported = await runCommand(machine, { args: ['--export', join(machine.folder, 'all.jsonl')] });
      expect(exported).toMatchObject({ code: 0 });
      const lines = readFileSync(join(machine.folder, 'all.jsonl'), 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      expect(lines.map(({ id }) => id)).toEqual(expect.arrayContaining(ids.filter((id) => id !== 'key')));
      expect(lines).toContainEqual(expect.objectContaining({ id: 'plan', content: 'Late text' }));
    }

    const app = await launch();
    await expect(app.page.getByText(/database could not be used \(the file is missing\)/)).toBeVisible();
    const { read, ownIds } = await scriptFor(app);
    await expect.poll(ownIds).toEqual(ids);
    await expect.poll(app.status).toMatchObject({ replica: { state: 'live' }, unsent: 0 });
    expect(await read('plan')).toMatchObject({ content: 'Late text' });
    expect(await read('key')).toMatchObject({ name: 'Renamed key', ...(hasBackup && { content: 'hunter2' }) });
  });
}

test('a deleted outbox is named, and a recovery with no offline copy to compare is closed', async ({
  launch,
  machine,
}) => {
  const first = await launch({ args: ['--local'] });
  await scriptFor(first);
  await first.call('backups.create');
  const workspaceId = (await first.state('workspaces')).shownId;
  await first.quit();
  rmSync(join(machine.profile, 'workspaces', workspaceId, 'outbox.sqlite'));
  expect((await runCommand(machine, { args: ['--doctor'] })).stdout).toMatch(/FAIL +Stored data: The outbox.*missing/);
  for (const path of ['local/worklyn.sqlite', 'chromium/IndexedDB'])
    rmSync(join(machine.profile, path), { recursive: true });

  const app = await launch();
  await expect(app.page.getByText(/The outbox was missing/)).toBeVisible();
  await expect.poll(app.status).toMatchObject({ replica: { state: 'live' }, damaged: [{}, {}] });
  expect(existsSync(join(machine.profile, 'local/put-back'))).toBe(false);
});

test('a damaged outbox and journal are named and salvaged, and --doctor fails until that is seen', async ({
  launch,
  machine,
  server,
  proxy,
}) => {
  const env = worklynEnv(proxy.url, server.addAccount());
  const first = await launch({ env });
  await expect.poll(first.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  const workspaceId = (await first.state('workspaces')).shownId;
  await first.quit();
  const folder = join(machine.profile, 'workspaces', workspaceId);
  const edit = {
    kind: 'edit',
    key: 'k',
    seq: 2,
    opId: 'op',
    isNew: true,
    patch: { id: 'unsent', type: 'note', set: { name: 'Salvaged' } },
  };
  for (const name of ['outbox.sqlite', 'errands.db']) {
    const store = new DatabaseSync(join(folder, name));
    if (name === 'outbox.sqlite') store.prepare("INSERT INTO items VALUES (1, '{}'), (2, ?)").run(JSON.stringify(edit));
    store.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    store.close();
    DAMAGE.header(join(folder, name));
  }
  const doctor = () => runCommand(machine, { args: ['--doctor'], env });
  expect(await doctor()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +Stored data: The outbox is damaged/),
  });

  const app = await launch({ env });
  await expect.poll(() => server.atom('unsent')?.name).toBe('Salvaged');
  await expect.poll(app.status).toMatchObject({ device: { live: true }, unsent: 0, damaged: [{}, {}] });
  expect((await doctor()).stdout).toMatch(/FAIL +Stored data: The errand journal was damaged/);
  await expectAccessible(app.page);
  for (const name of ['The outbox', 'The errand journal']) {
    await app.page.getByRole('status').filter({ hasText: name }).getByRole('button', { name: 'Dismiss' }).click();
  }
  await expect.poll(app.status).toMatchObject({ damaged: [] });
  expect((await doctor()).stdout).toMatch(/ok +Stored data/);
});

test('`unsent` is unknown, and not 0, while an outbox cannot be opened', async ({ launch, machine }) => {
  const first = await launch({ args: ['--local'] });
  await expect.poll(first.status).toMatchObject({ unsent: 0, local: {} });
  const workspaceId = (await first.state('workspaces')).shownId;
  await first.quit();
  const outbox = new DatabaseSync(join(machine.profile, 'workspaces', workspaceId, 'outbox.sqlite'));
  outbox.exec('PRAGMA user_version = 9999');
  outbox.close();

  const app = await launch();
  await expect.poll(app.status).toMatchObject({ unsent: null });
  expect(await app.call('app.diagnose')).toContainEqual(
    expect.objectContaining({ ok: false, detail: expect.stringContaining('newer') }),
  );
});
