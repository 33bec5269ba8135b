import { glob } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import which from 'which';
import { realPathOf } from '../../storage/paths.ts';
import type { Installation } from '../drivers/driver.ts';
import { inheritable, splitPath, type User, withFolderOnPath } from '../environment.ts';
import { readLoginEnvironment } from './login-shell.ts';

/** Where installers and version managers put commands, for a shell that does not say. */
const HOME_FOLDERS = [
  '{.local,.opencode,.bun,.volta,.npm-global}/bin',
  '.claude/local',
  '{.asdf,.local/share/mise}/shims',
  '.nvm/versions/node/*/bin',
  '{.local/share,Library/Application Support}/fnm/node-versions/*/installation/bin',
  'AppData/Roaming/npm',
];
const MAC_FOLDERS = ['/opt/homebrew/bin', '/usr/local/bin'];

async function wellKnownFolders(home: string): Promise<string[]> {
  const found = await Array.fromAsync(glob(HOME_FOLDERS, { cwd: home }));
  const newestFirst = found.sort(new Intl.Collator('en', { numeric: true }).compare).reverse();
  return [...newestFirst.map((folder) => join(home, folder)), ...(process.platform === 'darwin' ? MAC_FOLDERS : [])];
}

async function findCommand(name: string, folders: string[]): Promise<string | undefined> {
  // Each is asked for by its full path, which keeps Windows from trying the current folder first.
  const paths = await Promise.all(folders.map((folder) => which(join(folder, name), { nothrow: true })));
  return paths.find((path) => path !== null);
}

interface Search {
  env: NodeJS.ProcessEnv;
  profile: string;
  loginShellMs: number;
}

export async function findUser({ env, profile, loginShellMs }: Search): Promise<User> {
  const own = inheritable(env);
  const home = await realPathOf((process.platform === 'win32' ? own.USERPROFILE : own.HOME) ?? homedir());
  const asksShell = env.COMPANION_AGENT_PATH === undefined;
  return {
    home,
    profile: await realPathOf(profile),
    env: asksShell ? inheritable(await readLoginEnvironment(own, home, loginShellMs)) : own,
  };
}

/** Finds the named commands, each with the environment that it is to run in. */
export async function locate(names: string[], options: Search): Promise<Map<string, Installation>> {
  const { home, profile, env } = await findUser(options);
  const own = inheritable(options.env);
  const only = options.env.COMPANION_AGENT_PATH?.split(delimiter).filter((folder) => folder.trim());
  const folders = only
    ? only.map((folder) => resolve(folder.trim()))
    : [...splitPath(env.PATH), ...splitPath(own.PATH), ...(await wellKnownFolders(home))];

  const installations = new Map<string, Installation>();
  for (const name of names) {
    const path = await (isAbsolute(name) ? findCommand(basename(name), [dirname(name)]) : findCommand(name, folders));
    if (path) installations.set(name, { path, env: withFolderOnPath(env, dirname(path)), home, profile });
  }
  return installations;
}
