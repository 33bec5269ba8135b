import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { confine } from '#electron/agents/confinement/confinement.ts';
import { findCredentialVariables } from '#electron/agents/confinement/credentials.ts';
import { whyNeverGranted } from '#electron/agents/confinement/grants.ts';
import { canRead, canWrite } from '#electron/agents/confinement/reach.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { writeFiles } from '../../support/scripted-model/agent-home.ts';

function setUp() {
  const home = scratchFolder();
  const [folder, profile] = [join(home, 'projects/one'), join(home, '.config/Companion')];
  for (const each of [folder, profile]) mkdirSync(each, { recursive: true });
  const env = { HOME: home, PATH: '/usr/bin:/bin' };
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@b.c', ...args], { cwd, env, stdio: 'pipe' });
  async function open(setup = {}, variables = {}) {
    const confinement = await confine(
      { agent: 'any', folder, access: 'default', trusted: false, ...setup },
      { path: '', home, profile, env: { ...env, ...variables } },
    );
    onTestFinished(confinement.release);
    return confinement;
  }
  return { home, folder, profile, git, open };
}

test('a variable is judged by its name and by its value', () => {
  const secret = {
    AWS_SECRET_ACCESS_KEY: 'a',
    PGPASSWORD: 'a',
    MYSQL_PWD: 'a',
    npm_config__authToken: 'a',
    SSH_AUTH_SOCK: '/run/agent',
    DATABASE_URL: 'postgres://me:hunter2@db/app',
    CACHE: 'redis://:hunter2@cache',
    GO_DB: 'me:hunter2@tcp(db)/app',
    STORAGE: 'Server=db;Password=hunter2',
    HEADERS: 'Authorization=Basic abc',
    DEPLOY: `ghp_${'a'.repeat(36)}`,
    MAILER: '4f9a0c7d1e2b4a6f8c3d5e7f9a1b2c3d',
  };
  const plain = {
    PWD: '/home/me',
    PATH: '/nix/store/4f9a0c7d1e2b4a6f8c3d5e7f9a1b2c3d-go/bin:/bin',
    GIT_AUTHOR_NAME: 'Ada',
    GOPRIVATE: 'example.com/*',
    TOKENIZERS_PARALLELISM: 'false',
    HTTPS_PROXY: 'http://proxy:3128',
    REMOTE: 'ssh://git@example.com/app',
    LANG: 'en_GB.UTF-8',
  };
  expect(findCredentialVariables({ ...plain, ...secret })).toEqual(Object.keys(secret));
});

describe.skipIf(process.platform !== 'linux')('confinement', () => {
  test('extra paths and variables widen it, but never to the profile', async () => {
    const { home, profile, open } = setUp();
    writeFiles(home, { 'data/a': '', '.config/Companion/local/token': '', '.config/tool/a': '', 'other/a': '' });
    symlinkSync(profile, join(home, 'link'));
    const extraPaths = ['data', '.config', 'link', '.config/Companion/local', 'missing'].map((name) =>
      join(home, name),
    );
    const confinement = await open({ extraPaths, extraVariables: ['A_TOKEN'] }, { A_TOKEN: 'a', B_TOKEN: 'b' });
    const names = ['data/a', '.config/tool/a', 'other/a', '.config/Companion/a', '.config/Companion/local/token'];
    expect(names.filter((name) => canRead(join(home, name), confinement))).toEqual(['data/a', '.config/tool/a']);
    expect(canWrite(join(home, 'data/a'), confinement)).toBe(false);
    expect(confinement.hiddenVariables).toEqual(['B_TOKEN']);
  });

  test('the system is readable, and other drives and allowed folders are not', async () => {
    const confinement = await setUp().open({ otherFolders: ['/usr/share', '/'] });
    const paths = ['/usr/bin/sh', '/etc/hosts', '/usr/share/a', '/mnt/a', '/var/tmp/a', '/run/user/1000/bus', '/tmp/a'];
    expect(paths.filter((path) => canRead(path, confinement))).toEqual(['/usr/bin/sh', '/etc/hosts']);
  });

  test('nothing that an agent can write in the folder widens the next confinement', async () => {
    const { home, folder, git, open } = setUp();
    writeFiles(home, { 'projects/two/.env': '', 'tools/bin/node': '', 'notes.txt': '' });
    git(join(home, 'projects/two'), 'init');
    writeFiles(folder, { '.git': 'gitdir: ../two/.git\n', 'bin/.keep': '' });
    symlinkSync(join(home, 'tools/bin/node'), join(folder, 'bin/node'));
    const first = await open({}, { PATH: `${folder}/bin:/usr/bin` });
    expect(['projects/two/.git/HEAD', 'tools/bin/node'].filter((name) => canRead(join(home, name), first))).toEqual([]);

    const two = join(home, 'projects/two');
    git(two, 'config', 'core.excludesFile', join(home, 'notes.txt'));
    expect(canRead(join(home, 'notes.txt'), await open({ folder: two }))).toBe(false);
  });

  test('rustup finds the folders that it would otherwise fail to create', async () => {
    const { home, open } = setUp();
    const names = ['toolchains/a', 'update-hashes/a', 'downloads/a', 'tmp/a'];
    writeFiles(join(home, '.rustup'), Object.fromEntries(names.map((name) => [name, ''])));
    const confinement = await open();
    expect(names.filter((name) => canRead(join(home, '.rustup', name), confinement))).toEqual(names);
  });

  test('a repository around all of home is not opened', async () => {
    const { home, git, open } = setUp();
    git(home, 'init');
    expect(canRead(join(home, '.git/HEAD'), await open())).toBe(false);
  });

  test('registries are carried over without their credentials', async () => {
    const { home, open } = setUp();
    writeFiles(home, {
      '.npmrc': '@acme:registry=https://me:hunter2@npm.example/\r\n//npm.example/:_authToken=hunter2\r\n',
      '.config/pip/pip.conf': '[global]\nindex-url = https://me:hunter2@pypi.example/simple\n',
      '.config/go/env': 'GOPROXY=https://me:hunter2@go.example\nGOPRIVATE=example.com\n',
    });
    const { env } = await open();
    expect(readFileSync(env.NPM_CONFIG_USERCONFIG, 'utf8')).toBe('@acme:registry=https://npm.example/');
    expect(env).toMatchObject({
      PIP_INDEX_URL: 'https://pypi.example/simple',
      GOPROXY: 'https://go.example',
      GOPRIVATE: 'example.com',
    });
  });

  test('a repository is left as it was, once the last agent in it is gone', async () => {
    const { folder, git, open } = setUp();
    git(folder, 'init');
    const before = readdirSync(join(folder, '.git'));
    const [first, second] = [await open(), await open()];
    await first.release();
    expect([first.scratch, join(folder, '.git/commondir')].map(existsSync)).toEqual([false, true]);
    await second.release();
    expect(readdirSync(join(folder, '.git'))).toEqual(before);
  });

  test('no approval opens the profile, settings, hooks, or a folder that holds them', async () => {
    const { home, folder, profile, git, open } = setUp();
    git(folder, 'init');
    writeFiles(home, { 'notes/a.txt': '', 'code/deep/app/.git/HEAD': '', 'site/.claude/settings.json': '' });
    symlinkSync(profile, join(home, 'notes/link'));
    symlinkSync(join(home, '.codex/config.toml'), join(home, 'notes/dangling'));
    const confinement = await open();
    const closed = [
      ...[
        '',
        '.config',
        '.config/Companion/new',
        'notes/link/new',
        'notes/dangling',
        '.codex/config.toml',
        '.gitconfig',
      ],
      ...['.config/git/config', 'projects', 'projects/one/.git/hooks/new', 'code', 'code/deep/app/.GIT/config', 'site'],
    ];
    const free = ['notes', 'notes/new/b.txt', 'code/deep/app/main.c', 'site/index.html'];
    const granted = [];
    for (const name of [...closed, ...free])
      if (!(await whyNeverGranted(join(home, name), confinement))) granted.push(name);
    expect(granted).toEqual(free);
    expect(await whyNeverGranted('notes', confinement)).toContain('not a plain, full path');
  });
});

test('a credential that a script or a setting beside a toolchain assigns is hidden, and plain ones are not', async () => {
  const { home, open } = setUp();
  const files = {
    '.local/bin/deploy': '#!/bin/sh\nexport DEPLOY_TOKEN="abcd1234"\n',
    '.config/mise/config.toml': '[env]\r\nDB_PASS = "hunter2"\r\n',
    '.local/bin/tool': '#!/bin/sh\nTOKEN=$1\nAPI_KEY="$(pass show key)"\nMODE=quick\n',
  };
  writeFiles(home, files);
  const confinement = await open();
  expect(Object.keys(files).filter((name) => canRead(join(home, name), confinement))).toEqual(['.local/bin/tool']);
});

test('beside a subfolder, a submodule shows its tracked files, and neither its .env nor its token', async () => {
  const { home, folder, git, open } = setUp();
  const source = join(home, 'source');
  writeFiles(source, { 'main.ts': '' });
  writeFiles(folder, { 'web/index.ts': '' });
  for (const top of [source, folder])
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'One']]) git(top, ...args);
  git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', source, 'api');
  git(join(folder, 'api'), 'remote', 'set-url', 'origin', 'https://me:hunter2@example.test/api');
  writeFiles(folder, { 'api/.env': 'KEY=secret' });
  const confinement = await open({ folder: join(folder, 'web') });
  const names = ['api/main.ts', 'api/.env', '.git/modules/api/config'];
  expect(names.filter((name) => canRead(join(folder, name), confinement))).toEqual(['api/main.ts']);
});
