import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { difference, memoize, sortBy, uniq } from 'es-toolkit';
import { ancestry, isWithin } from '../../../storage/paths.ts';
import type { Confinement } from '../../confinement/confinement.ts';
import type { Installation, LaunchRequest } from '../driver.ts';

// Gemini CLI and OpenCode have no sandbox that hides the user's files, so they are given a shell that starts one.

const ISOLATION = [
  ...['--die-with-parent', '--new-session', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

async function findProgram(name: string, path: string | undefined): Promise<string | undefined> {
  const { default: which } = await import('which');
  return (await which(name, { path: path || '/usr/bin', nothrow: true })) ?? undefined;
}

/** A system may have `bwrap` and still forbid it. */
const works = memoize(async (bwrap: string): Promise<boolean> => {
  const { execa } = await import('execa');
  const options = { reject: false, extendEnv: false, timeout: 30_000 };
  return !(await execa(bwrap, [...ISOLATION, '--unshare-net', '/bin/sh', '-c', ':'], options)).failed;
});

async function findSandbox({ env }: Installation): Promise<string | undefined> {
  const bwrap = process.platform === 'linux' ? await findProgram('bwrap', env.PATH) : undefined;
  return bwrap && (await works(bwrap)) ? bwrap : undefined;
}

/** A sentence for the user about what commands can do on this system. */
export async function commandShortcoming(installation: Installation): Promise<string> {
  if (await findSandbox(installation)) {
    return 'A command cannot ask for the network or for a write outside the folder: it fails.';
  }
  const remedy = process.platform === 'linux' ? ' Install bubblewrap to confine them.' : '';
  return `Commands run unconfined here: the default level asks about each, and the network level does not.${remedy}`;
}

function mountsFor({ hidden, readable, writable, readOnly }: Confinement): string[] {
  // A mount cannot be renamed, so a read-only entry cannot be swapped by moving a folder that holds it.
  const pinned = readOnly
    .flatMap((path) => ancestry(dirname(path)))
    .filter((path) => writable.some((place) => isWithin(path, place)))
    .filter((path) => !readOnly.some((place) => isWithin(path, place)));
  const folders = hidden.filter((path) => existsSync(`${path}/.`));
  const mounts = [
    ...folders.map((path) => ['--tmpfs', path]),
    ...difference(hidden.filter(existsSync), folders).map((path) => ['--ro-bind', '/dev/null', path]),
    ...difference(readable, writable).map((path) => ['--ro-bind-try', path, path]),
    ...uniq([...writable, ...pinned]).map((path) => ['--bind-try', path, path]),
    ...difference(readOnly, hidden).map((path) => ['--ro-bind-try', path, path]),
  ];
  // Or a write in a hidden place would seem to work, and vanish. Many programs need `/tmp` for just that.
  const sealed = difference(folders, ['/tmp']);
  return [...sortBy(mounts, [(mount) => mount.at(-1)?.length]), ...sealed.map((path) => ['--remount-ro', path])].flat();
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

export interface Shell {
  /** Stands in for `bash`, in a folder that can go on the PATH. There is none on Windows. */
  path?: string;
  confinesCommands: boolean;
}

/**
 * Writes a `bash` that takes the hidden variables away, and confines its command where the system can.
 * `exempt` is a shell's test for the uses that are not the model's commands.
 */
export async function prepareShell(
  request: Pick<LaunchRequest, 'installation' | 'confinement' | 'access'>,
  exempt = 'false',
): Promise<Shell> {
  if (process.platform === 'win32') return { confinesCommands: false };
  const { installation, confinement, access } = request;
  const { PATH = '' } = installation.env;
  const [bwrap, bash = '/bin/sh'] = await Promise.all([findSandbox(installation), findProgram('bash', PATH)]);
  const network = access === 'network' ? [] : ['--unshare-net'];
  const command = [
    ...['/usr/bin/env', ...confinement.hiddenVariables.flatMap((name) => ['-u', name])],
    ...Object.entries({ PATH, ...(bwrap && confinement.env) }).map(([name, value]) => `${name}=${value}`),
    ...(bwrap ? [bwrap, ...ISOLATION, ...network, ...mountsFor(confinement), '--'] : []),
    bash,
  ];
  const script = [
    '#!/bin/sh',
    `if ${exempt}; then exec ${quote(bash)} "$@"; fi`,
    `exec ${command.map(quote).join(' ')} "$@"`,
  ];
  const path = join(confinement.scratch, 'shell', 'bash');
  await mkdir(dirname(path));
  await writeFile(path, `${script.join('\n')}\n`, { mode: 0o700 });
  return { path, confinesCommands: bwrap !== undefined };
}
