import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { noop, range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import type { Backup } from '#electron/local/backups/archive.ts';
import { listBackups, placesIn } from '#electron/local/backups/back-up.ts';
import { MIGRATIONS, prepare } from '#electron/local/backups/recover.ts';
import { restore } from '#electron/local/backups/restore.ts';
import { backupsToKeep } from '#electron/local/backups/rotation.ts';
import { createLocalHost, type LocalHost } from '#electron/local/host.ts';
import { listDamage } from '#electron/storage/stores.ts';
import { KEY_HEADER } from '#shared/irene/wire.ts';
import { DAMAGE, destroyPageWith } from '../../support/damage.ts';
import { forkLocalProcess } from '../../support/local-process.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

function workspaceIn(profile = scratchFolder()) {
  const host: LocalHost = createLocalHost({
    profile,
    log: { info: noop, warn: noop, error: noop },
    forkLocalServer: () => forkLocalProcess({ HOME: profile }),
  });
  onTestFinished(() => host.close());
  async function send(
    address: { url: string; token: string },
    path: string,
    body?: object,
    method = 'POST',
  ): Promise<any> {
    const headers = {
      authorization: `Bearer ${address.token}`,
      [KEY_HEADER]: address.token,
      'content-type': 'application/json',
    };
    const answer = await fetch(
      address.url + path,
      body ? { method, headers, body: JSON.stringify(body) } : { headers },
    );
    return answer.json();
  }
  const worklyn = async (path: string, body?: object, method?: string) => send(await host.open(), path, body, method);
  return {
    host,
    profile,
    worklyn,
    database: join(profile, 'local', 'worklyn.sqlite'),
    irene: async (path: string, body?: object) => send(await host.openIrene(), path, body),
    write: (id: string, set: object, type = 'note') =>
      worklyn('/sync', { patches: [{ opId: crypto.randomUUID(), id, type, set }] }),
    texts: async () => Object.fromEntries((await worklyn('/atoms')).atoms.map(({ id, content }: any) => [id, content])),
    upload: async (id: string, body: string) => fetch((await worklyn(`/files/${id}`, {})).url, { method: 'PUT', body }),
    download: async (id: string) => (await fetch((await worklyn(`/files/${id}`)).url)).text(),
    async queueErrand(): Promise<string> {
      const agents = [{ id: 'builtin', label: 'Built-in', installed: true, where: ['local'] }];
      await worklyn('/errand/devices/desk', { name: 'Desk', home: '/home/me', agents, running: [] }, 'PUT');
      return (await worklyn('/errand', { prompt: 'Once', where: 'local', device: 'desk', folder: '/work' })).id;
    },
  };
}

function inDatabase(file: string, sql: string) {
  const connection = new DatabaseSync(file);
  const rows = connection.prepare(sql).all();
  connection.close();
  return rows;
}

test('a restore takes items, files and Irene sessions back, and can itself be undone', async () => {
  const { host, profile, database, worklyn, irene, write, texts, upload, download, queueErrand } = workspaceIn();
  await write('plan', { content: 'first' });
  await write('kept', { content: 'deleted later' });
  await write('child', { content: 'under it', parent: 'kept' });
  await upload('quote', 'ten reams');
  await write('quote', { 'metadata.stored': true }, 'file');
  const session = (await irene('/sessions/new', {})).session_id;
  const folder = join(profile, 'local/irene/sessions', session);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'run.sh'), 'early', { mode: 0o700 });
  writeFileSync(join(profile, 'outside'), 'not for backups');
  symlinkSync(join(profile, 'outside'), join(folder, 'link'));
  const errand = await queueErrand();
  const early = await texts();
  await host.backUp('manual');

  await write('plan', { content: 'second' });
  await write('kept', { deleted: true });
  await write('new', { content: 'made later', src: 'import:1' });
  await write('newer', { content: 'under it', parent: 'new' });
  await upload('quote', 'twenty reams');
  const laterSession = (await irene('/sessions/new', {})).session_id;
  writeFileSync(join(folder, 'run.sh'), 'late');
  await worklyn(`/errand/end/${errand}`, { status: 'done', text: 'Ran' });
  const late = await texts();
  const { cursor } = await worklyn('/sync?since=999999');

  await host.restore((await host.listBackups()).all[0].id);
  expect(await texts()).toEqual(early);
  expect(await download('quote')).toBe('ten reams');
  expect(JSON.stringify(await irene('/sessions'))).toContain(session);
  expect(JSON.stringify(await irene('/sessions'))).not.toContain(laterSession);
  expect(readFileSync(join(folder, 'run.sh'), 'utf8')).toBe('early');
  expect(statSync(join(folder, 'run.sh')).mode & 0o777).toBe(0o700);
  expect(readlinkSync(join(folder, 'link'))).toBe(join(profile, 'outside'));
  expect(inDatabase(database, 'SELECT status FROM runs')).toEqual([{ status: 'done' }]);
  const { changes } = await worklyn(`/sync?since=${cursor}`);
  expect(changes.map(({ atom, gone }: any) => atom?.id ?? gone).sort()).toEqual([
    'child',
    'kept',
    'new',
    'newer',
    'plan',
  ]);

  const { all } = await host.listBackups();
  expect(all.map(({ reason }) => reason)).toEqual(['restore', 'manual']);
  await host.restore(all[0].id);
  expect(await texts()).toEqual(late);
  expect(await download('quote')).toBe('twenty reams');
  expect(JSON.stringify(await irene('/sessions'))).toContain(laterSession);
  const content = join(profile, 'backups/content');
  const stored = readdirSync(content).map((name) => readFileSync(join(content, name), 'utf8'));
  expect(stored.filter((text) => text === 'ten reams')).toHaveLength(1);
  expect(stored).not.toContain('not for backups');
  for (const name of readdirSync(join(profile, 'backups'), { recursive: true, encoding: 'utf8' })) {
    expect(statSync(join(profile, 'backups', name)).mode & 0o077, name).toBe(0);
  }
}, 60_000);

test('a restore that was cut short after its first write is finished at the next start', async () => {
  const before = workspaceIn();
  await before.write('plan', { content: 'first' });
  await before.upload('quote', 'ten reams');
  await before.write('quote', { 'metadata.stored': true }, 'file');
  await before.host.backUp('manual');
  await before.write('plan', { content: 'second' });
  const laterSession = (await before.irene('/sessions/new', {})).session_id;
  await before.host.close();
  const places = placesIn(before.profile);
  const [{ id, files }] = places.archive.list();
  const upload = join(places.folder, files.find(({ path }) => path.startsWith('files/')).path);
  rmSync(upload);
  mkdirSync(upload);
  await expect(restore(places, id)).rejects.toThrow('EISDIR');
  rmSync(upload, { recursive: true });
  writeFileSync(upload, 'twenty reams');

  const { texts, download, irene, write, host, profile } = workspaceIn(before.profile);
  expect((await texts()).plan).toBe('first');
  expect(await download('quote')).toBe('ten reams');
  expect(JSON.stringify(await irene('/sessions'))).not.toContain(laterSession);
  await write('plan', { content: 'third' });
  await host.close();
  expect((await workspaceIn(profile).texts()).plan).toBe('third');
}, 60_000);

test('an automatic backup is made only after a change, and a damaged one is never restored', async () => {
  const { host, profile, write, texts, queueErrand } = workspaceIn();
  await host.openIrene();
  await write('plan', { content: 'first' });
  await host.backUp('automatic');
  await queueErrand();
  await host.backUp('automatic');
  const { all } = await host.listBackups();
  expect(all).toMatchObject([{ items: 1 }]);

  await write('plan', { content: 'second' });
  const content = join(profile, 'backups/content');
  for (const name of readdirSync(content)) DAMAGE.header(join(content, name));
  await expect(host.restore(all[0].id)).rejects.toThrow('That backup is damaged');
  expect(await texts()).toEqual({ plan: 'second' });
}, 60_000);

test.each([
  ['moved away', 'backed up', (file: string) => rmSync(file)],
  ['lost with its whole folder', 'backed up', (file: string) => rmSync(join(file, '..'), { recursive: true })],
  ['cut to nothing', 'backed up', DAMAGE.emptied],
  ['emptied of its rows', 'backed up', (file: string) => inDatabase(file, 'DELETE FROM atoms')],
  [
    'holding a garbled item',
    'backed up',
    (file: string) => inDatabase(file, "UPDATE atoms SET body = '{' WHERE id = 'plan'"),
  ],
  ['without its header', 'written since', DAMAGE.header],
])(
  'a database that is %s is named and recovered, and its open errand is not run again',
  async (how, text, damage) => {
    const before = workspaceIn();
    // Irene would start by itself after a second, and so be in the backup only on a slow machine.
    await before.host.openIrene();
    await before.write('plan', { content: 'backed up' });
    await before.upload('quote', 'ten reams');
    await before.write('quote', { 'metadata.stored': true }, 'file');
    await before.queueErrand();
    await before.host.backUp('automatic');
    await before.write('plan', { content: 'written since' });
    await before.host.close();
    damage(before.database);

    const { profile, database, texts, download } = workspaceIn(before.profile);
    expect((await texts()).plan).toBe(text);
    expect(await download('quote')).toBe('ten reams');
    expect(inDatabase(database, 'SELECT status FROM runs')).toEqual([{ status: 'interrupted' }]);
    const rebuilt = { text: expect.stringContaining('rebuilt from the backup of') };
    expect(listDamage(profile)).toMatchObject(how === 'lost with its whole folder' ? [rebuilt, rebuilt] : [rebuilt]);
    expect(existsSync(join(profile, 'local/put-back'))).toBe(true);
  },
  60_000,
);

test('damage deep in a large database is recovered when a request meets it', async () => {
  const before = workspaceIn();
  for (const index of range(5)) await before.write(`large-${index}`, { content: 'x'.repeat(2_000_000) });
  await before.write('plan', { content: 'Backed up' });
  await before.host.backUp('manual');
  await before.host.close();
  destroyPageWith(before.database, '"content":"Backed up"');

  const { profile, worklyn } = workspaceIn(before.profile);
  const read = () => worklyn('/atoms/plan').then(JSON.stringify, String);
  await expect.poll(read, { timeout: 40_000 }).toContain('Backed up');
  expect(listDamage(profile)).toHaveLength(1);
}, 60_000);

test('a lost Irene database comes back from the backup', async () => {
  const before = workspaceIn();
  const session = (await before.irene('/sessions/new', {})).session_id;
  await before.host.backUp('manual');
  await before.host.close();
  rmSync(join(before.profile, 'local/irene'), { recursive: true });

  expect(JSON.stringify(await workspaceIn(before.profile).irene('/sessions'))).toContain(session);
  expect(listDamage(before.profile)).toMatchObject([{ text: expect.stringContaining('Irene') }]);
  expect(existsSync(join(before.profile, 'local/put-back'))).toBe(false);
}, 60_000);

test('a migration of either database is preceded by a backup', async () => {
  const { host, profile } = workspaceIn();
  await host.openIrene();
  await host.close();
  const places = placesIn(profile);
  await prepare(places, true);
  for (const [path, migrations] of Object.entries(MIGRATIONS)) {
    await prepare(places, true, { ...MIGRATIONS, [path]: [...migrations, 'CREATE TABLE next (id)'] });
  }
  expect(listBackups(places).all.map(({ reason }) => reason)).toEqual(['migration', 'migration']);
}, 60_000);

test('rotation thins backups with age, and keeps within its size', () => {
  const hour = 60 * 60_000;
  const made = (hours: number, reason: string) =>
    ({
      at: hours * hour,
      reason,
      files: [
        { sha256: 'shared', bytes: 5000 },
        { sha256: `${hours}`, bytes: 100 },
      ],
    }) as Backup;
  function rotated(limit: number) {
    let kept: Backup[] = [];
    for (const hours of range(24 * 70))
      kept = backupsToKeep([made(hours, hours === 1 ? 'manual' : 'automatic'), ...kept], limit);
    return kept;
  }
  const ages = (kept: Backup[]) => kept.map(({ at }) => 24 * 70 - 1 - at / hour);

  expect(ages(rotated(10_000))).toEqual([0, 1, 2, 3, 4, 5, 24, 48, 72, 96, 120, 144, 168, 336, 504, 1678]);
  expect(ages(rotated(250))).toEqual([0, 24, 1678]);
  expect(ages(rotated(0))).toEqual([0]);
});
