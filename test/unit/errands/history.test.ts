import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createFileFinder } from '#electron/errands/folders/find-files.ts';
import { createRig, unwrap } from '../../support/errand-rig.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const delivered = (host, id) =>
  expect.poll(() => host.call('errands.get', { id })).toMatchObject({ delivery: 'delivered' });

test('deleting a conversation leaves none of its text on disk, and a run that is handed over again stays gone', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const files = [{ name: 'a.txt', mimeType: 'text/plain', bytes: new TextEncoder().encode('pelican file') }];
  const first = unwrap(await rig.startHere(host, 'do:say pelican answer', { files }));
  const reply = unwrap(await rig.startHere(host, 'pelican reply', { replyTo: first.id }));
  const other = unwrap(await rig.startHere(host, 'do:say heron'));
  await delivered(host, other.id);
  expect(await host.call('errands.conversation', { id: reply.id })).toEqual([first.id, reply.id]);
  expect(await host.call('errands.rename', { id: reply.id, title: ' ' })).toMatchObject({ code: 'invalid' });
  await host.call('errands.rename', { id: reply.id, title: '  pelican name\r\n' });
  const titles = async () => (await host.call('errands.list', { workspaceId: 'main' })).map(({ title }) => title);
  expect(await titles()).toEqual(['do:say heron', 'pelican name', 'pelican name']);

  expect(await host.call('errands.delete', { id: reply.id })).toMatchObject({ ok: true });
  const stored = readdirSync(rig.profile, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
    .join('');
  expect([stored.includes('pelican'), stored.includes('heron')]).toEqual([false, true]);

  rig.sendWork({ type: 'run', run: { ...rig.onServer(first.id), status: 'waiting' } });
  await delivered(host, await rig.ask('do:say later'));
  expect(await titles()).toEqual(['do:say later', 'do:say heron']);
});

test('a conversation is not deleted while it runs, or while the server lacks its answer', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const gate = rig.gate();
  const { id } = unwrap(await rig.startHere(host, gate.step));
  await rig.spawned(1);
  expect(await host.call('errands.delete', { id })).toMatchObject({ error: expect.stringContaining('Stop it first') });
  const release = rig.proxy.hold('/errand/end/');
  gate.open();
  await expect.poll(() => host.call('errands.get', { id })).toMatchObject({ delivery: 'pending' });
  expect(await host.call('errands.delete', { id })).toMatchObject({ error: expect.stringContaining('the answer') });
  release();
  expect(await rig.ended(id)).toMatchObject({ status: 'done' });
});

function treeWith(...paths) {
  const root = scratchFolder();
  for (const path of paths) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), '');
  }
  return root;
}

test('files are found by name first, in any letter case, and never outside the folder', async () => {
  const top = treeWith('out/main-secret', 'in/src/Main.ts', 'in/domain.md', 'in/.git/main', 'in/node_modules/main.js');
  const root = join(top, 'in');
  symlinkSync(join(top, 'out'), join(root, 'link'), 'junction');
  const find = createFileFinder();
  expect(await find(root, 'MAIN')).toEqual(['src/Main.ts', 'domain.md']);
  expect(await find(root, 'smts')).toEqual(['src/Main.ts']);
  expect(await find(root, 'node_modules/')).toEqual(['node_modules/main.js']);
  for (const query of ['secret', 'link/', '../', '../out/', `${top}/out/`]) expect(await find(root, query)).toEqual([]);
});

test('in a tree past the limit the nearest files are found, and deeper ones by naming their folder', async () => {
  const root = treeWith('near.ts', 'a/b/c/d/far.ts');
  const find = createFileFinder(3);
  expect(await find(root, '.ts')).toEqual(['near.ts']);
  expect(await find(root, 'a/b/c/far')).toEqual(['a/b/c/d/far.ts']);
});
