import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { KEPT } from '#electron/errands/runs/journal.ts';
import { createRig, unwrap } from '../../support/errand-rig.ts';
import { write } from './folders.ts';

const scopeOf = (id) => ({ workspaceId: 'main', conversation: id });
const LIST = 'Changed 1 file (+1 -0):\n- note.txt (added, +1 -0)';

test('the asker gets the list, the agent hears of an undo, and deleting the errand erases its snapshots', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const id = await rig.ask('do:write note.txt\ndo:say Written');
  expect((await rig.ended(id)).reply.text).toBe(`Written\n\n${LIST}`);
  unwrap(await host.call('changes.undo', scopeOf(id)));
  expect(readdirSync(rig.folder('work'))).toEqual([]);

  for (const prompt of ['Again', 'Once more']) {
    await rig.ended(unwrap(await rig.startHere(host, prompt, { replyTo: id })).id);
  }
  const prompts = rig.agent.runs().map(({ prompt }) => prompt);
  expect(prompts.slice(1)).toEqual([expect.stringMatching(/^Again\n\n.*\n- note\.txt: undone\n/), 'Once more']);

  await expect.poll(async () => (await host.call('errands.delete', { id })).ok).toBe(true);
  expect(await host.call('changes.view', scopeOf(id))).toBeUndefined();
  const left = () => ['records', 'caches', 'trash'].flatMap((name) => readdirSync(join(rig.profile, 'changes', name)));
  await expect.poll(left).toEqual([]);
});

test('a run that the history’s limit pushes out loses its snapshot', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const id = await rig.ask('do:write note.txt');
  await rig.ended(id);
  await expect.poll(async () => (await host.call('errands.get', { id })).delivery).toBe('delivered');
  expect(await host.call('changes.view', scopeOf(id))).toMatchObject({ canUndo: true });
  // As if that many runs had come since.
  const journal = new DatabaseSync(join(rig.profile, 'workspaces/main/errands.db'));
  const next = await rig.ask('do:say Next');
  await rig.ended(next);
  journal.exec('PRAGMA busy_timeout = 5000');
  journal.prepare('UPDATE runs SET position = position - ? WHERE id = ?').run(KEPT.runs, id);
  journal.close();
  await rig.ended(await rig.ask('do:say Last'));
  await expect.poll(() => host.call('changes.view', scopeOf(id))).toBeUndefined();
  expect(await host.call('changes.view', scopeOf(next))).toBeDefined();
});

test('a read-only turn takes no snapshot', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const { id } = unwrap(await rig.startHere(host, 'do:say Plan', { isReadOnly: true }));
  await rig.ended(id);
  expect(await host.call('changes.view', scopeOf(id))).toBeUndefined();
});

test.each(['stopped', 'crashed'])('a %s run can be undone', async (ending) => {
  const rig = await createRig();
  const first = rig.spawnHost();
  await rig.ready();
  const note = join(rig.folder('work'), 'note.txt');
  const id = await rig.ask('do:write note.txt\ndo:hang');
  await expect.poll(() => existsSync(note)).toBe(true);
  expect(await first.call('changes.undo', scopeOf(id))).toMatchObject({ ok: false, code: 'busy' });
  if (ending === 'crashed') await first('SIGKILL');
  else await first.call('errands.stop', { id });
  const host = ending === 'crashed' ? rig.boot() : first;
  await rig.ended(id);
  expect(await host.call('errands.get', { id })).toMatchObject({ changeList: LIST });
  unwrap(await host.call('changes.undo', scopeOf(id)));
  expect(existsSync(note)).toBe(false);
});

test('the built-in agent waits for the snapshot too, and signing out with erase removes it', async () => {
  const rig = await createRig();
  const host = await rig.start({}, 'local');
  write(rig.folder('work'), { 'note.txt': 'mine\n' });
  const id = await rig.ask('Write new.txt: hello', { agent: 'builtin' });
  expect((await rig.ended(id)).reply.text).toContain('- new.txt (added, +1 -0)');
  await host.workspaces.signOut('main', { erase: true });
  expect(await host.call('changes.view', scopeOf(id))).toBeUndefined();
  await expect.poll(() => readdirSync(join(rig.profile, 'changes', 'caches'))).toEqual([]);
});
