import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, utimesSync, writeFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseEnv } from 'node:util';
import { noop, pickBy } from 'es-toolkit';
import { type Environment, splitPath } from '../environment.ts';
import { mentionsCredential, withoutUserInfo } from './credentials.ts';
import { readSmallFile } from './files.ts';
import { existing } from './reach.ts';

const KEPT_UNUSED_MS = 14 * 24 * 3600 * 1000;
const NPM_SETTING = /^\s*((@[^\s:]+:)?registry|ignore-scripts|min-release-age|save-exact|legacy-peer-deps)\s*=/;
const GO_SETTING = /^GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|FLAGS|TOOLCHAIN)$/;

interface User {
  home: string;
  env: Environment;
}

async function removeUnused(caches: string): Promise<void> {
  for (const name of await readdir(caches)) {
    const cache = join(caches, name);
    if (Date.now() - (await stat(cache)).mtimeMs > KEPT_UNUSED_MS) await rm(cache, { recursive: true }).catch(noop);
  }
}

/** A cache that only the confined commands of one folder use, so that nothing which the user runs trusts it. */
export function openFolderCache(folder: string, { home, env }: User): string | undefined {
  const usual = process.platform === 'darwin' ? join(home, 'Library/Caches') : join(home, '.cache');
  const caches = join(splitPath(env.XDG_CACHE_HOME)[0] ?? env.LOCALAPPDATA ?? usual, 'worklyn-companion-commands');
  const cache = join(caches, createHash('sha256').update(folder).digest('hex').slice(0, 16));
  try {
    mkdirSync(cache, { recursive: true, mode: 0o700 });
    utimesSync(cache, new Date(), new Date());
    removeUnused(caches).catch(noop);
    return realpathSync.native(cache);
  } catch {
    return undefined;
  }
}

function settingsFiles({ home, env }: User, name: string): string[] {
  const folders = [
    env.XDG_CONFIG_HOME ?? join(home, '.config'),
    join(home, 'Library/Application Support'),
    env.APPDATA,
  ];
  return existing(folders.map((folder) => folder && join(folder, name)));
}

/** Without the user's registry, a private package's name would be looked up in the public one. */
function npmVariables({ home, env }: User, settings: string): Environment {
  const lines = readSmallFile(env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc')).split(/\r?\n/);
  const kept = lines.filter((line) => NPM_SETTING.test(line)).map(withoutUserInfo);
  const copy = join(settings, 'npmrc');
  writeFileSync(copy, kept.filter((line) => !mentionsCredential(line)).join('\n'));
  return { NPM_CONFIG_USERCONFIG: copy };
}

function pipVariables(user: User): Environment {
  const files = [...settingsFiles(user, 'pip/pip.conf'), join(user.home, '.pip/pip.conf')];
  const index =
    user.env.PIP_INDEX_URL ?? /^index[-_]url\s*[=:]\s*(\S+)/m.exec(files.map(readSmallFile).join('\n'))?.[1];
  return index ? { PIP_INDEX_URL: withoutUserInfo(index) } : {};
}

/** Modules are unpacked anew in `cache`, from the user's downloads where they are there. */
function goVariables(user: User, cache: string): Environment {
  const all = { ...parseEnv(settingsFiles(user, 'go/env').map(readSmallFile).join('\n')), ...user.env };
  const chosen = Object.entries(all).filter(([name]) => GO_SETTING.test(name));
  const go: Environment = Object.fromEntries(chosen.map(([name, value = '']) => [name, withoutUserInfo(value)]));
  const [modules] = existing([all.GOMODCACHE ?? join(splitPath(all.GOPATH)[0] ?? join(user.home, 'go'), 'pkg/mod')]);
  const common = { ...go, GOCACHE: join(cache, 'go-build') };
  // Private modules pass by every proxy, and cannot be fetched without credentials.
  if (modules && (go.GOPRIVATE || go.GONOPROXY)) return { ...common, GOMODCACHE: modules };
  const downloads = modules ? `${pathToFileURL(join(modules, 'cache/download'))},` : '';
  return {
    ...common,
    GOPATH: join(cache, 'go'),
    GOMODCACHE: join(cache, 'go/pkg/mod'),
    GOPROXY: `${downloads}${go.GOPROXY || 'https://proxy.golang.org,direct'}`,
    // Otherwise the cache could not be removed.
    GOFLAGS: `${go.GOFLAGS ?? ''} -modcacherw`.trim(),
  };
}

/** Points each package manager at `cache`, and at a copy in `settings` of those of the user's choices that are no secret. */
export function packageVariables(
  user: User,
  { cache, settings, hasNetwork }: { cache: string; settings: string; hasNetwork: boolean },
): Environment {
  // Cargo has one home for reading and writing. It builds from a read-only one, but can download nothing into it.
  const keepsCargoHome = !hasNetwork && existsSync(join(user.env.CARGO_HOME ?? join(user.home, '.cargo'), 'registry'));
  const variables = {
    XDG_CACHE_HOME: cache,
    NPM_CONFIG_CACHE: join(cache, 'npm'),
    YARN_CACHE_FOLDER: join(cache, 'yarn'),
    PIP_CACHE_DIR: join(cache, 'pip'),
    UV_CACHE_DIR: join(cache, 'uv'),
    ...(!keepsCargoHome && { CARGO_HOME: join(cache, 'cargo') }),
    ...(user.env.CARGO_TARGET_DIR && { CARGO_TARGET_DIR: join(cache, 'cargo-target') }),
    ...npmVariables(user, settings),
    ...pipVariables(user),
    ...goVariables(user, cache),
  };
  return pickBy(variables, (value) => !mentionsCredential(value ?? '')) as Environment;
}
