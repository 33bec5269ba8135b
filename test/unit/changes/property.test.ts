import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENV, git, repositoryWith, write } from './folders.ts';
import { changesRig, SCOPE } from './rig.ts';
import { treeOf } from './tree.ts';

const NAMES = ['a', 'A', 'b.txt', 'two words', 'ünï 😀', 'new\nline', '"q"\\', '-rf', ':(top)*', 'nested', 'git~1'];
const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const content = fc.oneof(
  fc.array(fc.constantFrom('x\n', 'y\r\n', 'z', '\r', '$Id$\n')).map((parts) => parts.join('')),
  fc.uint8Array({ maxLength: 20 }),
);
const step = fc.record({
  kind: fc.constantFrom('write', 'write', 'write', 'edit', 'edit', 'remove', 'rename', 'chmod', 'link', 'folder'),
  ...{ path, content, pick: fc.nat() },
  mode: fc.constantFrom(0o700, 0o755, 0o750, 0o777, 0o600, 0o444, 0o664),
  target: fc.constantFrom('a', 'missing', 'OUTSIDE', 'OUTSIDE/file'),
});
const steps = fc.array(step, { minLength: 4, maxLength: 14 });

/** As an agent would, in a sandbox: never through a link, and never to the nested repository's `.git`. */
function take(folder, outside, { kind, path, content, pick, mode, target }) {
  const paths = Object.keys(treeOf(folder)).filter((each) => each !== 'nested');
  const [file, existing] = [join(folder, path), join(folder, paths[pick % paths.length] ?? 'a')];
  const factsOf = (each) => attempt(() => lstatSync(each))[1];
  function clear() {
    for (let parent = folder, names = path.split('/'); names.length > 1; ) {
      parent = join(parent, names.shift());
      if (!factsOf(parent)?.isDirectory()) rmSync(parent, { force: true });
    }
    mkdirSync(dirname(file), { recursive: true });
    rmSync(file, { recursive: true, force: true });
  }
  if (path === 'nested') return;
  if (['write', 'link', 'folder', 'rename'].includes(kind)) clear();
  const facts = existing.slice(folder.length + 1) in treeOf(folder) ? factsOf(existing) : null;
  if (kind === 'write') writeFileSync(file, content);
  if (kind === 'link') symlinkSync(target.replace('OUTSIDE', outside), file);
  if (kind === 'folder') mkdirSync(file);
  if (kind === 'remove' && facts) rmSync(existing, { recursive: true });
  if (kind === 'rename' && facts) attempt(() => renameSync(existing, file));
  if (kind === 'edit' && facts?.isFile()) attempt(() => writeFileSync(existing, content));
  if (kind === 'chmod' && facts && !facts.isSymbolicLink()) chmodSync(existing, facts.isFile() ? mode : mode | 0o700);
}

const story = fc.record({
  isRepository: fc.boolean(),
  committed: steps,
  uncommitted: steps,
  turns: fc.array(fc.record({ steps, commits: fc.boolean(), isKilled: fc.boolean() }), { minLength: 1, maxLength: 3 }),
  undoKilledAfter: fc.option(fc.integer({ min: 1, max: 25 }), { freq: 2 }),
});

test('after random turns and kills, an undo restores the tree and touches nothing outside it', {
  timeout: 600_000,
}, async () => {
  const check = fc.asyncProperty(story, async ({ isRepository, committed, uncommitted, turns, undoKilledAfter }) => {
    const rig = changesRig();
    const { folder, profile, home } = rig;
    const outside = join(rig.root, 'outside');
    const takeAll = (all) => all.map((each) => take(folder, outside, each));
    write(outside, { file: 'untouched', a: 'untouched' });
    repositoryWith(join(folder, 'nested'), { a: 'inner\r\n', '.gitattributes': '* text=auto ident\n' });
    write(folder, { '.gitattributes': '* text=auto\n' });
    takeAll(committed);
    if (isRepository) git(folder, 'init', '-b', 'main');
    const commit = (...paths) => {
      git(folder, '-c', 'core.protectNTFS=false', 'add', '-A', ...paths);
      git(folder, '-c', 'core.protectNTFS=false', 'commit', '--allow-empty', '-m', 'Work');
    };
    if (isRepository) commit();
    takeAll(uncommitted);
    const stateOf = () => [
      treeOf(folder),
      isRepository && [git(folder, 'ls-files', '-s'), git(folder, 'rev-parse', 'HEAD')],
    ];
    const surroundings = () => [treeOf(outside), treeOf(join(folder, 'nested', '.git'))];
    const [start, around] = [stateOf(), surroundings()];

    for (const { steps, commits, isKilled } of turns) {
      const turn = await rig.begin();
      takeAll(steps);
      // Git itself would refresh the nested repository's index.
      if (commits && isRepository) commit(':!nested');
      if (isKilled) await rig.restart();
      await rig.changes.finish(turn);
      await rig.changes.settled();
    }
    const end = stateOf();
    if (!(await rig.view()).canUndo) return void expect(end).toEqual(start);
    if (undoKilledAfter) {
      const job = JSON.stringify({ request: SCOPE, folder, profile, home, writes: undoKilledAfter, reservedBytes: 0 });
      const env = { ...ENV, HOME: home, ELECTRON_RUN_AS_NODE: '1' };
      const { status, signal } = spawnSync(process.execPath, [join(import.meta.dirname, 'killed-undo.ts'), job], {
        env,
      });
      expect(signal ?? status).toBeOneOf(['SIGKILL', 0]);
      await rig.restart();
    } else expect(await rig.undo()).toMatchObject({ failed: [] });
    expect(stateOf()).toEqual(start);

    expect(await rig.undo({ id: (await rig.view()).lastUndo.id })).toMatchObject({ failed: [] });
    expect(stateOf()).toEqual(end);
    expect(surroundings()).toEqual(around);
  });
  await fc.assert(check, {
    seed: Number(process.env.SEED ?? 12),
    numRuns: Number(process.env.RUNS ?? 15),
    endOnFailure: true,
  });
});
