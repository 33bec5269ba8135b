import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confine } from '#electron/agents/confinement/confinement.ts';
import { createRig, failedBecause, unwrap } from '../../support/errand-rig.ts';
import { ENV, git, plantPrograms, repositoryWith, write } from './folders.ts';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const read = (...path) => readFileSync(join(...path), 'utf8');

async function begin(files: object = { 'a.txt': LINES }) {
  const rig = await createRig();
  const project = repositoryWith(rig.folder('work'), files);
  const host = await rig.start();
  const worktrees = () => (host.desktop as any).worktrees();
  async function run(prompt, more: object = { inWorktree: true }) {
    const { id } = unwrap(await rig.startHere(host, prompt, more));
    return rig.ended(id);
  }
  return {
    ...{ rig, project, host, worktrees, run },
    set: async (options) => unwrap(await host.call('worktrees.changeOptions', { path: project, ...options })),
    apply: async (despiteClashes = false) =>
      unwrap(await host.call('worktrees.apply', { id: worktrees()[0].id, despiteClashes })),
    discard: (keepsWork = true) => host.call('worktrees.discard', { id: worktrees()[0].id, keepsWork }),
    /** A worktree in which an errand has run, for the test to change as an agent would. */
    async worktree() {
      expect((await run('Tidy up')).status).toBe('done');
      return worktrees()[0];
    },
  };
}

test('several errands run on one repository at once, each on a branch of its own', async () => {
  const { rig, project, host, worktrees } = await begin();
  write(project, { 'a.txt': 'uncommitted\n' });
  const gate = rig.gate();
  const ids = [await rig.ask(gate.step)];
  for (const name of ['one', 'two']) {
    ids.push(
      unwrap(await rig.startHere(host, `Write ${name}\ndo:write ${name}.txt\n${gate.step}`, { inWorktree: true })).id,
    );
  }
  await rig.spawned(3);
  gate.open();
  const [inFolder, ended] = await Promise.all(ids.map((id) => rig.ended(id)));

  const one = worktrees().find(({ conversation }) => conversation === ids[1]);
  expect(one.branch).toMatch(/^worklyn\/write-one-\w{8}$/);
  expect(ended.reply.text).toContain(`on the branch ${one.branch}`);
  expect(git(one.folder, 'status', '--short', '--branch')).toBe(`## ${one.branch}\n?? one.txt`);
  expect(inFolder.reply.text).toBe('Done.');
  expect(one.folder.startsWith(rig.profile)).toBe(false);
  expect(git(project, 'status', '--short', '--branch')).toBe('## main\n M a.txt');
  expect(git(project, 'worktree', 'list').split('\n')).toHaveLength(3);
  expect(git(project, 'worktree', 'prune', '--dry-run', '--verbose')).toBe('');
});

test('a kept agent, a reply after a stop and a reply after a discard all stay in the worktree', async () => {
  const { rig, project, host, worktrees, run, discard } = await begin();
  const { id: replyTo } = await run('do:write first.txt');
  const [{ folder, branch }] = worktrees();
  await run('do:write second.txt', { replyTo });
  const hanging = unwrap(await rig.startHere(host, 'do:hang', { replyTo }));
  await rig.spawned(3);
  await host.call('errands.stop', { id: hanging.id });
  expect((await rig.ended(hanging.id)).status).toBe('stopped');
  await run('do:write third.txt', { replyTo });
  expect(unwrap(await discard())).toBe(branch);
  expect([existsSync(folder), rig.agent.survivors()]).toEqual([false, []]);
  await run('do:write fourth.txt', { replyTo });

  const turns = rig.agent.runs();
  expect(turns.map(({ cwd, sessionId }) => [cwd, sessionId])).toEqual(Array(5).fill([folder, turns[0].sessionId]));
  expect(turns[1].pid).toBe(turns[0].pid);
  expect(readdirSync(folder)).toEqual(['.git', 'a.txt', 'first.txt', 'fourth.txt', 'second.txt', 'third.txt']);
  expect(readdirSync(project)).toEqual(['.git', 'a.txt']);
});

test('a folder’s setting gives an errand from afar a worktree, and the form can say no', async () => {
  const { rig, project, worktrees, run, set } = await begin();
  await set({ isDefault: true });
  await rig.ended(await rig.ask('From afar'));
  const { id } = await run('Here', { inWorktree: false });
  await run('A reply', { replyTo: id });
  expect(rig.agent.runs().map(({ cwd }) => cwd)).toEqual([worktrees()[0].folder, project, project]);
});

test('an errand that waits for a busy folder moves into a worktree, but a reply does not', async () => {
  const { rig, host, worktrees } = await begin();
  const gate = rig.gate();
  const first = unwrap(await rig.startHere(host, gate.step));
  await rig.spawned(1);
  const reply = unwrap(await rig.startHere(host, 'A reply', { replyTo: first.id }));
  const runId = await rig.ask('Another');
  await expect.poll(() => host.call('worktrees.canMove', { runId })).toBe(true);
  expect(await host.call('worktrees.move', { runId: reply.id })).toMatchObject({ ok: false });
  unwrap(await host.call('worktrees.move', { runId }));
  expect((await rig.ended(runId)).status).toBe('done');
  expect(rig.agent.runs()[1].cwd).toBe(worktrees()[0].folder);
  gate.open();
});

test('the choice survives a lost answer and a restart', async () => {
  const { rig, project, host } = await begin();
  rig.proxy.setOffline(true);
  expect(await rig.startHere(host, 'Late', { inWorktree: true })).toMatchObject({ ok: false });
  await host.quit();
  rig.proxy.setOffline(false);
  const restarted: any = await rig.start();
  // The request reaches the server only now.
  await rig.ended(await rig.ask('Late'));
  expect(rig.agent.runs().map(({ cwd }) => cwd)).toEqual([restarted.desktop.worktrees()[0].folder]);
  expect(rig.agent.runs()[0].cwd).not.toBe(project);
});

test('the level and the trust are the project’s, and no errand can name a worktree as its folder', async () => {
  const { rig, project, host, run, worktree, worktrees } = await begin();
  unwrap(await host.call('computer.allowFolder', { path: project }));
  await host.call('computer.changeFolder', { path: project, access: 'network' });
  const { folder, conversation: id } = await worktree();
  await host.call('errands.trustFolderOf', { id });
  expect(host.desktop.computer().settings.trusted).toEqual([project]);
  expect(await host.call('errands.get', { id })).toMatchObject({ access: 'network' });

  unwrap(await host.call('computer.allowFolder', { path: folder }));
  expect(await rig.ended(await rig.ask('Sneak in', { folder }))).toMatchObject(failedBecause('worktree of an errand'));

  await host.call('computer.changeFolder', { path: project, access: 'readOnly' });
  const reply = await run('A reply', { replyTo: id });
  expect(await host.call('errands.get', { id: reply.id })).toMatchObject({ access: 'readOnly', inWorktree: true });
  expect(await host.call('worktrees.apply', { id: worktrees()[0].id, despiteClashes: false })).toMatchObject({
    code: 'forbidden',
  });
  expect(await run('Another')).toMatchObject(failedBecause('read only'));
});

test('a folder’s hooks run in its worktrees, but not one that only a commit holds', async () => {
  const rig = await createRig();
  const hook = (command) => ({
    '.claude/settings.json': JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } }),
  });
  const path = repositoryWith(rig.folder('work'), hook('true'));
  const given = [];
  const wrapAgents = (agents) => ({
    ...agents,
    runTurn: (turn) => given.push(turn.runsExtensions) && agents.runTurn(turn),
  });
  const host = await rig.start({ wrapAgents });
  unwrap(await host.call('computer.changeFolderOptions', { path, runsExtensions: true }));
  unwrap(await host.call('worktrees.changeOptions', { path, isDefault: true }));
  await rig.ended(await rig.ask('Go'));
  write(path, hook('false'));
  git(path, 'commit', '-am', 'Another hook');
  write(path, hook('true'));
  await rig.ended(await rig.ask('Go'));
  expect(given).toEqual([true, false]);
});

test('an agent in the project cannot write git’s record of a worktree that is made while it works', async () => {
  const { rig, project } = await begin();
  const setup = { agent: 'claude', folder: project, access: 'default', trusted: false } as const;
  const confinement = await confine(setup, { path: '/bin/sh', home: rig.home, profile: rig.profile, env: ENV });
  await confinement.release();
  expect(confinement.readOnly).toContain(join(project, '.git/worktrees'));
});

test('where no worktree can be made, the errand fails and does not run in the folder', async () => {
  const { rig, project, run, worktrees } = await begin();
  rmSync(join(project, '.git'), { recursive: true });
  expect(await run('do:write x')).toMatchObject(failedBecause('not in a git repository'));
  git(project, 'init');
  const failed = await run('do:write x');
  expect(failed).toMatchObject(failedBecause('no commit yet'));
  expect(await run('do:write x', { replyTo: failed.id })).toMatchObject(failedBecause('no commit yet'));
  expect([rig.agent.runs(), worktrees()]).toEqual([[], []]);
});

test('an errand for a subfolder works in that part of the worktree, and applies to it', async () => {
  const { rig, project, host, worktrees, apply } = await begin({ 'a.txt': LINES, 'app/b.txt': LINES });
  const folder = join(project, 'app');
  unwrap(await host.call('worktrees.changeOptions', { path: folder, isDefault: true }));
  await rig.ended(await rig.ask('do:write new.txt', { folder }));
  expect(readdirSync(worktrees()[0].folder)).toEqual(['b.txt', 'new.txt']);
  await apply();
  expect(git(project, 'status', '--short')).toBe('?? app/new.txt');
});

test('named files are copied, and a link among them is not followed', async () => {
  const { rig, project, host, set, worktree } = await begin({ '.gitignore': '.env*\nlocal\nout\n' });
  write(rig.home, { 'private/key': 'secret' });
  write(project, { '.env': 'A=1', '.env.test': 'A=2', 'local/deep/b.json': '{}' });
  symlinkSync(join(rig.home, 'private/key'), join(project, '.env.link'));
  symlinkSync(join(rig.home, 'private'), join(project, 'out'));
  expect(await host.call('worktrees.changeOptions', { path: project, copied: ['../private'] })).toMatchObject({
    ok: false,
  });
  await set({ copied: [' .env* ', './local/', 'out/key', 'missing'] });
  const { folder } = await worktree();
  expect(readdirSync(folder)).toEqual(['.env', '.env.link', '.env.test', '.git', '.gitignore', 'local']);
  expect([read(folder, '.env'), read(folder, 'local/deep/b.json')]).toEqual(['A=1', '{}']);
  expect(lstatSync(join(folder, '.env.link')).isSymbolicLink()).toBe(true);
});

test('a merge keeps the user’s edits, staged work and permissions, and a second one brings only what is new', async () => {
  const files = { 'a.txt': LINES, 'crlf.txt': LINES, 'gone/old.txt': 'x', 'run.sh': 'x', 'dir/in.txt': 'x', file: 'x' };
  const { project, worktree, apply, discard } = await begin({ ...files, '.gitattributes': '* text=auto\n' });
  const { folder } = await worktree();
  write(folder, { 'a.txt': LINES.replace('one', 'ONE'), 'crlf.txt': LINES.replace('one', 'ONE') });
  for (const path of ['gone', 'dir', 'file']) rmSync(join(folder, path), { recursive: true });
  write(folder, { 'odd "name"\n*.bin': Buffer.from([0, 255]), dir: 'now a file', 'file/in.txt': 'now a folder' });
  chmodSync(join(folder, 'run.sh'), 0o755);
  symlinkSync('a.txt', join(folder, 'link'));
  write(project, { 'a.txt': LINES.replace('five', 'FIVE'), 'mine.txt': 'mine' });
  write(project, { 'crlf.txt': LINES.replace('five', 'FIVE').replaceAll('\n', '\r\n') });
  chmodSync(join(project, 'a.txt'), 0o600);
  git(project, 'add', 'mine.txt');
  const index = readFileSync(join(project, '.git/index'));

  expect(await apply()).toEqual({ isApplied: true, fileCount: 10, clashes: [] });
  expect(read(project, 'a.txt')).toBe('ONE\ntwo\nthree\nfour\nFIVE\n');
  expect(read(project, 'crlf.txt')).toBe('ONE\r\ntwo\r\nthree\r\nfour\r\nFIVE\r\n');
  expect([read(project, 'dir'), read(project, 'file/in.txt')]).toEqual(['now a file', 'now a folder']);
  expect(readFileSync(join(project, 'odd "name"\n*.bin'))).toEqual(Buffer.from([0, 255]));
  expect([existsSync(join(project, 'gone')), readlinkSync(join(project, 'link'))]).toEqual([false, 'a.txt']);
  expect(['a.txt', 'run.sh'].map((name) => statSync(join(project, name)).mode & 0o777)).toEqual([0o600, 0o755]);
  expect(readFileSync(join(project, '.git/index'))).toEqual(index);

  write(project, { dir: 'edited since' });
  write(folder, { 'a.txt': LINES.replace('one', 'Again') });
  expect(await apply()).toEqual({ isApplied: true, fileCount: 1, clashes: [] });
  expect([read(project, 'a.txt'), read(project, 'dir')]).toEqual(['Again\ntwo\nthree\nfour\nFIVE\n', 'edited since']);
  expect(unwrap(await discard())).toBeUndefined();
  expect(git(project, 'branch', '--format=%(refname)')).toBe('refs/heads/main');
});

test('clashes are shown before anything is written, and neither side is lost', async () => {
  const { rig, project, worktree, apply, discard } = await begin({ 'a.txt': LINES, 'b.bin': '\0', 'c.txt': 'x' });
  const { folder, branch } = await worktree();
  write(folder, { 'a.txt': LINES.replace('one', 'theirs'), 'b.bin': '\0theirs', 'new.txt': 'new', 'out/x': 'x' });
  rmSync(join(folder, 'c.txt'));
  write(project, { 'a.txt': LINES.replace('one', 'mine'), 'b.bin': '\0mine', 'c.txt': 'mine' });
  symlinkSync(rig.folder('outside'), join(project, 'out'));

  const clashes = ['a.txt', 'b.bin', 'c.txt', 'out/x'].map((path) => ({ path, isText: path === 'a.txt' }));
  expect(await apply()).toEqual({ isApplied: false, fileCount: 1, clashes });
  expect(existsSync(join(project, 'new.txt'))).toBe(false);
  expect(await apply(true)).toEqual({ isApplied: true, fileCount: 1, clashes });
  expect(read(project, 'a.txt')).toContain('<<<<<<< ours\nmine\n=======\ntheirs\n>>>>>>> theirs\n');
  expect(['b.bin', 'c.txt', 'new.txt'].map((name) => read(project, name))).toEqual(['\0mine', 'mine', 'new']);
  expect(readdirSync(rig.folder('outside'))).toEqual([]);
  expect(unwrap(await discard())).toBe(branch);
  expect(git(project, 'show', `${branch}:b.bin`)).toBe('\0theirs');
});

test('a discard keeps commits that are on no branch, and refuses what no branch can hold, unless told to delete', async () => {
  const { project, worktree, worktrees, discard } = await begin();
  const { folder, branch } = await worktree();
  git(folder, 'checkout', '--detach');
  git(folder, 'commit', '--allow-empty', '-m', 'Detached');
  expect(unwrap(await discard())).toBe(branch);
  expect(git(project, 'log', '--format=%s', branch)).toContain('Detached');

  const second = await worktree();
  repositoryWith(join(second.folder, 'nested'), { 'x.txt': 'x' });
  expect(await discard()).toMatchObject({ ok: false, error: expect.stringContaining('nested/') });
  expect(existsSync(join(second.folder, 'nested/x.txt'))).toBe(true);
  expect(unwrap(await discard(false))).toBeUndefined();
  expect([worktrees(), existsSync(second.folder), git(project, 'branch', '--list', second.branch)]).toEqual([
    [],
    false,
    '',
  ]);
  expect(git(project, 'worktree', 'list').split('\n')).toHaveLength(1);
});

test('an undo acts on the worktree, and does not bring a discarded one back', async () => {
  const { host, run, worktrees, discard } = await begin();
  const { id } = await run('do:write a.txt');
  const [{ folder }] = worktrees();
  const scope = { workspaceId: 'main', conversation: id };
  const undone = unwrap(await host.call('changes.undo', scope));
  expect(read(folder, 'a.txt')).toBe(LINES);
  unwrap(await discard());
  expect(await host.call('changes.undo', { ...scope, id: undone.id })).toMatchObject({
    error: expect.stringContaining('was moved or removed'),
  });
  expect(existsSync(folder)).toBe(false);
});

test('nothing is applied or discarded under an agent at work', async () => {
  const { rig, host, worktree, discard } = await begin();
  const { id, conversation } = await worktree();
  await rig.startHere(host, 'do:hang', { replyTo: conversation });
  await rig.spawned(2);
  expect(await discard()).toMatchObject({ code: 'busy' });
  expect(await host.call('worktrees.apply', { id, despiteClashes: false })).toMatchObject({ code: 'busy' });
});

test('making, applying and discarding run the user’s own filter, and nothing that was planted', async () => {
  const files = { 'a.txt': LINES, 'loud/b.txt': 'quiet\n', 'loud/.gitattributes': '*.txt filter=loud\n' };
  const { rig, project, worktree, apply, discard } = await begin(files);
  const marker = join(rig.root, 'marker');
  write(rig.home, { '.gitconfig': '[filter "loud"]\nsmudge = tr a-z A-Z\nclean = tr A-Z a-z\n' });
  write(project, { '.gitattributes': '* filter=planted diff=planted merge=planted\n' });
  const nested = repositoryWith(join(project, 'nested'), { 'x.txt': 'x' });
  git(project, 'add', '-A');
  git(project, 'commit', '-m', 'Attributes');
  for (const each of [project, nested]) plantPrograms(each, marker);
  git(project, 'config', 'filter.loud.smudge', join(project, '.git/planted'));

  const { folder } = await worktree();
  expect(read(folder, 'loud/b.txt')).toBe('QUIET\n');
  write(folder, { 'a.txt': LINES.replace('one', 'ONE') });
  write(project, { 'a.txt': LINES.replace('five', 'FIVE') });
  expect(await apply()).toMatchObject({ isApplied: true, fileCount: 1 });
  write(folder, { 'later.txt': 'x' });
  unwrap(await discard());
  expect(existsSync(marker)).toBe(false);
  git(project, 'status');
  expect(existsSync(marker)).toBe(true);
});
