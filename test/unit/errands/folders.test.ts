import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { browse } from '#electron/errands/folders/browse.ts';
import { makeFolder } from '#electron/errands/folders/make.ts';
import { type FolderPolicy, folderForRun, resolvePolicy } from '#electron/errands/folders/policy.ts';
import type { AccessLevel } from '#shared/agents/agent.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const FOLDERS = [
  'me/work/app',
  'me/work/.git',
  'me/.ssh',
  'me/config/tool',
  'me/apps/profile/inner',
  'me-too/x',
  'srv/site',
];
const LINKS = {
  'me/work/out': 'me-too',
  'me/work/keys': 'me/.ssh',
  'me/work/up': 'me',
  'me/short': 'me/work/app',
  'srv/in': 'me/work',
};

let root: string;
const at = (path: string): string => join(root, path);

function policyWith(allowed: Record<string, AccessLevel> = { me: 'default' }): Promise<FolderPolicy> {
  const places = { home: at('me'), profile: at('me/apps/profile'), env: { XDG_CONFIG_HOME: at('me/config') } };
  return resolvePolicy(
    places,
    Object.entries(allowed).map(([path, access]) => ({ path: at(path), access })),
  );
}

beforeEach(() => {
  root = scratchFolder();
  for (const folder of FOLDERS) mkdirSync(at(folder), { recursive: true });
  for (const [link, target] of Object.entries(LINKS)) symlinkSync(at(target), at(link));
  writeFileSync(at('me/work/file.txt'), '');
});

const segments = fc.array(
  fc.constantFrom(
    ...new Set([...FOLDERS, ...Object.keys(LINKS)].flatMap((path) => path.split('/'))),
    '..',
    '..',
    '.',
    '',
    '\0',
  ),
  { maxLength: 5 },
);
const typedPaths = fc
  .tuple(fc.constantFrom('~', '~/work', '~/work', 'ROOT', 'ROOT/me', 'ROOT/srv'), segments)
  .map(([start, rest]) => [start.replace('ROOT', root), ...rest].join('/'));

describe('a run', () => {
  test.each(['~/work/app', '~/work/app/', ' ~/work/app ', 'work/app', '~/short', '~/work/../work/./app'])(
    'in "%s" works in the real folder',
    async (typed) => {
      const value = { path: at('me/work/app'), access: 'default' };
      expect(await folderForRun(await policyWith(), typed)).toEqual({ ok: true, value });
    },
  );

  test.each([
    ['~', 'home folder itself'],
    ['', 'home folder itself'],
    ['~/work/up', 'home folder itself'],
    ['~/../me-too/x', 'outside'],
    ['~/work/out/x', 'outside'],
    ['~/work/out/not-there', 'outside'],
    ['~/.ssh', 'hidden'],
    ['~/work/keys', 'hidden'],
    ['~/work/.git', 'hidden'],
    ['~/config/tool', 'application data'],
    ['~/apps/profile/inner', 'Worklyn Companion itself'],
    ['~/apps', 'contains the profile'],
    ['~/work/not-there', 'no folder'],
    ['~/work/file.txt', 'no folder'],
    [`~/work/${'a/'.repeat(100_000)}`, 'no folder'],
  ])('is refused in case %#', async (typed, reason) => {
    expect(await folderForRun(await policyWith(), typed)).toMatchObject({
      ok: false,
      error: expect.stringContaining(reason),
    });
  });

  test('is allowed in an added folder, even a hidden one, but never in the profile or above home', async () => {
    const policy = await policyWith({ '.': 'default', 'me/.ssh': 'default', 'me/apps/profile': 'default' });
    const allowed = async (path: string): Promise<boolean> => (await folderForRun(policy, at(path))).ok;
    expect(await Promise.all(['srv/site', 'me/.ssh'].map(allowed))).toEqual([true, true]);
    expect(await Promise.all(['.', 'me', 'me/apps/profile', 'me/config'].map(allowed))).not.toContain(true);
  });

  test('has the access of the closest entry, and cannot write around a read-only folder', async () => {
    const policy = await policyWith({
      me: 'network',
      'me/work/app': 'readOnly',
      srv: 'readOnly',
      'srv/site': 'network',
    });
    const folders = await Promise.all(
      ['me/work/app', 'me/work', 'srv/site'].map((path) => folderForRun(policy, at(path))),
    );
    expect(folders.map((folder) => folder.ok && folder.value.access)).toEqual(['readOnly', 'readOnly', 'network']);
  });

  test('cannot reach application data from a folder above it, unless that very folder was added', async () => {
    const places = { home: at('me'), profile: at('srv/site'), env: { XDG_DATA_HOME: at('me/work/app') } };
    const runWith = async (allowed: string) =>
      folderForRun(await resolvePolicy(places, [{ path: at(allowed), access: 'default' }]), '~/work');
    expect(await runWith('me')).toMatchObject({ ok: false, error: expect.stringContaining('application data') });
    expect(await runWith('me/work')).toMatchObject({ ok: true });
  });

  test('gains nothing when an allowed folder is swapped for a link', async () => {
    rmSync(at('srv/site'), { recursive: true });
    symlinkSync(at('me-too'), at('srv/site'));
    expect((await folderForRun(await policyWith({ 'srv/site': 'default' }), at('srv/site'))).ok).toBe(false);
  });

  test('can reach only the two plain folders inside home, whatever is typed', async () => {
    const policy = await policyWith();
    const reached = new Set<string>();
    await fc.assert(
      fc.asyncProperty(typedPaths, async (typed) => {
        const folder = await folderForRun(policy, typed);
        if (folder.ok) reached.add(relative(root, folder.value.path));
      }),
      { seed: 2, numRuns: 2000 },
    );
    expect([...reached].sort()).toEqual(['me/work', 'me/work/app']);
  });
});

describe('browse', () => {
  const names = async (policy: FolderPolicy, path: string): Promise<string[]> =>
    (await browse(policy, path)).directories.map(({ name }) => name);

  test.each(['', '~', '~/'])('lists home for "%s", echoing the path', async (path) => {
    const directories = ['apps', 'short', 'work'].map((name) => ({ name, path: at(`me/${name}`) }));
    expect(await browse(await policyWith(), path)).toEqual({ path, directories });
  });

  test('leaves out files, hidden folders, the profile and links that lead out', async () => {
    const policy = await policyWith();
    expect(await browse(policy, '~/work/')).toMatchObject({ path: '~/work/', parent: at('me') });
    expect(await names(policy, '~/work')).toEqual(['app', 'up']);
    expect(await names(policy, '~/apps')).toEqual([]);
  });

  test.each(['/', '~/..', '~/.ssh', '~/work/out', '~/missing', '~/work/file.txt'])(
    'has an empty listing for %s',
    async (path) => {
      expect(await browse(await policyWith(), path)).toEqual({ path, directories: [] });
    },
  );

  test('shows only the way to the allowed folders once they are narrowed', async () => {
    const policy = await policyWith({ 'me/work/app': 'default', 'srv/site': 'default' });
    expect(await browse(policy, '')).toMatchObject({ parent: root });
    expect(await Promise.all(['', '~/work', root, at('srv')].map((path) => names(policy, path)))).toEqual([
      ['work'],
      ['app'],
      ['me', 'srv'],
      ['site'],
    ]);
    expect((await browse(policy, root)).parent).toBeUndefined();
  });

  test('echoes any path and never names a forbidden folder', async () => {
    const policy = await policyWith();
    await fc.assert(
      fc.asyncProperty(fc.oneof(typedPaths, fc.string({ unit: 'binary' })), async (typed) => {
        const listing = await browse(policy, typed);
        expect(listing.path).toBe(typed);
        for (const { path } of listing.directories) {
          expect(['me', 'me/apps', 'me/work', 'me/work/app']).toContain(relative(root, realpathSync(path)));
        }
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});

describe('make', () => {
  test('makes one folder under its trimmed name', async () => {
    expect(await makeFolder(await policyWith(), '~', ' Notes ')).toEqual({ ok: true, value: at('me/Notes') });
    expect(existsSync(at('me/Notes'))).toBe(true);
  });

  test.each([
    ['~', 'a/b', 'invalid'],
    ['~', '..', 'invalid'],
    ['~', ' ', 'invalid'],
    ['~', 'é'.repeat(255), 'invalid'],
    ['~', 'work', 'nameTaken'],
    ['~/work', 'file.txt', 'nameTaken'],
    ['~/missing', 'new', 'folderMissing'],
    ['~/work/file.txt', 'new', 'folderMissing'],
    ['~/work/out', 'new', 'forbidden'],
    ['~/.ssh', 'new', 'forbidden'],
    ['~/apps/profile', 'new', 'forbidden'],
    ['~/../srv/site', 'new', 'forbidden'],
    ['~/work/app', 'new', 'forbidden'],
  ])('refuses case %#', async (parent, name, code) => {
    const policy = await policyWith({ me: 'default', srv: 'default', 'me/work/app': 'readOnly' });
    expect(await makeFolder(policy, parent, name)).toMatchObject({ ok: false, code });
  });

  test('never changes a forbidden folder, whatever is asked', async () => {
    const policy = await policyWith();
    const forbidden = ['.', 'me-too', 'srv', 'me/.ssh', 'me/work/.git', 'me/config', 'me/apps/profile'];
    const contents = (): string[][] => forbidden.map((folder) => readdirSync(at(folder)));
    const before = contents();
    const folderNames = fc.oneof(
      fc.string(),
      segments.map((names) => names.join('/')),
    );
    let made = 0;
    await fc.assert(
      fc.asyncProperty(typedPaths, folderNames, async (parent, name) => {
        if ((await makeFolder(policy, parent, name)).ok) made++;
      }),
      { seed: 4, numRuns: 1000 },
    );
    expect(made).toBeGreaterThan(10);
    expect(contents()).toEqual(before);
  });
});
