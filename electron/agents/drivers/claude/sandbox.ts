import { existsSync } from 'node:fs';
import { lstat, rm, rmdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { noop } from 'es-toolkit';
import which from 'which';
import { ancestry } from '../../../storage/paths.ts';
import type { Confinement } from '../../confinement/confinement.ts';
import { CLAUDE_PLACEHOLDERS } from '../../confinement/placeholders.ts';
import type { Installation, LaunchRequest } from '../driver.ts';
import { readOwnFile, type Settings } from './settings.ts';

/** With these, a command could send the session a message. */
const SESSION_VARIABLES = ['CLAUDE_CODE_MESSAGING_SOCKET', 'CLAUDE_CODE_MESSAGING_TOKEN'];

/** Claude Code's sandbox for Windows cannot hide files without an administrator's rights, so it does not count. */
export function hasSandbox({ env }: Installation): boolean {
  if (process.platform !== 'linux') return process.platform === 'darwin';
  return ['bwrap', 'socat'].every((name) => env.PATH && which.sync(name, { path: env.PATH, nothrow: true }));
}

export interface Tidier {
  /** Removes the empty folders that Claude Code makes for its sandbox. */
  afterTurn(): Promise<void>;
  /** Also removes the placeholders of a command that was killed. While one runs, that would lift their protection. */
  afterExit(): Promise<void>;
}

export function tidierOf(folder: string): Tidier {
  const missing = (names: string[]): string[] =>
    names.map((name) => join(folder, name)).filter((path) => !existsSync(path));
  const [files, folders] = [missing(CLAUDE_PLACEHOLDERS), missing(['.claude/.cc-writes', '.claude'])];
  const removeIfEmpty = async (path: string): Promise<void> => {
    const facts = await lstat(path);
    if (facts.isDirectory()) await rmdir(path);
    else if (facts.size === 0) await rm(path);
  };
  async function afterTurn(): Promise<void> {
    for (const path of folders) await rmdir(path).catch(noop);
  }
  return { afterTurn, afterExit: () => Promise.allSettled(files.map(removeIfEmpty)).then(afterTurn) };
}

/** `granted` has the paths that the user lets one command write. */
export function sandboxSettings(
  { access, folder, confinement }: LaunchRequest,
  own: Settings['sandbox'],
  granted: string[] = [],
): object {
  const { hidden, readable, writable, readOnly, hiddenVariables } = confinement;
  return {
    enabled: true,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: true,
    allowUnsandboxedCommands: false,
    enableWeakerNestedSandbox: own.enableWeakerNestedSandbox,
    filesystem: {
      denyRead: [...hidden, ...own.filesystem.denyRead],
      allowRead: [...readable, ...granted],
      allowWrite: [...writable, ...granted],
      denyWrite: [...readOnly, ...(access === 'readOnly' ? [folder] : []), ...own.filesystem.denyWrite],
    },
    network: { allowedDomains: access === 'network' ? ['*'] : [], deniedDomains: own.network.deniedDomains },
    credentials: { envVars: [...hiddenVariables, ...SESSION_VARIABLES].map((name) => ({ name, mode: 'deny' })) },
  };
}

/** Gives the variables that make git pass over the sandbox's placeholders, as well as what the user ignores. */
async function ignorePlaceholders({ folder, confinement }: LaunchRequest): Promise<Confinement['env']> {
  const settings = await readOwnFile(confinement.env.GIT_CONFIG_GLOBAL ?? '');
  const usersFile = /^excludesfile = "(.*)"$/m.exec(settings)?.[1]?.replace(/\\(.)/g, '$1');
  const top = ancestry(folder).find((directory) => existsSync(join(directory, '.git'))) ?? folder;
  const missing = CLAUDE_PLACEHOLDERS.map((name) => join(folder, name))
    .filter((path) => !existsSync(path))
    .map((path) => `/${relative(top, path).replace(/[\\[\]*?]/g, '\\$&')}`);
  const file = join(confinement.handedOver, '.gitignore');
  await writeFile(file, [await readOwnFile(usersFile ?? ''), ...missing].join('\n'));
  return { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.excludesFile', GIT_CONFIG_VALUE_0: file };
}

/** What Claude Code's shell runs before each command. Its own variables, which its hooks get too, stay as they are. */
export async function commandPrelude(request: LaunchRequest, isSandboxed: boolean): Promise<string> {
  const { hiddenVariables, env } = request.confinement;
  const variables = isSandboxed
    ? { ...env, ...(process.platform === 'linux' && (await ignorePlaceholders(request))) }
    : {};
  return [
    ...hiddenVariables.filter((name) => /^[a-z_]\w*$/i.test(name)).map((name) => `unset ${name}`),
    ...Object.entries(variables).map(([name, value]) => `export ${name}='${value.replaceAll("'", "'\\''")}'`),
  ].join('\n');
}
