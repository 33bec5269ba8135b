import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isWithin } from '../../storage/paths.ts';
import type { Environment } from '../environment.ts';
import { entriesOf } from './files.ts';
import { existing, outermost } from './reach.ts';

/** Any other top folder counts as the user's, so that a drive mounted under a name of their own is hidden too. */
const LINUX = '/bin /sbin /lib /lib32 /lib64 /libx32 /usr /etc /opt /nix /gnu /snap'.split(' ');
const MAC = '/bin /sbin /usr /opt /nix /System /Library /Applications /private'.split(' ');
/** Every sandbox has its own way with these. */
const KERNEL = ['/dev', '/proc', '/sys'];
/** The user's places inside the system's. */
const PRIVATE = [
  '/private/tmp',
  '/private/var/tmp',
  '/private/var/folders',
  '/private/var/root',
  '/System/Volumes/Data',
];
/** The system's places inside the user's. The first is a link into `/run` or `/mnt` on many systems. */
const SHARED = [
  '/etc/resolv.conf',
  '/run/current-system',
  '/var/lib/ca-certificates',
  '/var/lib/dpkg',
  '/var/cache/fontconfig',
];

export interface Places {
  system: string[];
  /** Homes, other drives, and temporary and runtime folders with their sockets. */
  personal: string[];
}

function windowsPlaces(env: Environment): Places {
  const system = existing([env.SYSTEMROOT, env.PROGRAMFILES, env['PROGRAMFILES(X86)']]);
  // Drives are named without a look at them, which a disconnected one would keep waiting.
  return { system, personal: [...'CDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => `${letter}:\\`) };
}

function unixPlaces(env: Environment): Places {
  const system = process.platform === 'darwin' ? MAC : LINUX;
  const others = entriesOf('/')
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join('/', name))
    .filter((path) => !system.includes(path) && !KERNEL.includes(path));
  const temporary = existing([tmpdir(), env.TMPDIR, env.XDG_RUNTIME_DIR]);
  return { system: existing([...system, ...SHARED]), personal: [...others, ...temporary, ...existing(PRIVATE)] };
}

/** Divides this computer into what every command may read, and what is the user's own. */
export function findPlaces(env: Environment, otherFolders: string[]): Places {
  const { system, personal } = process.platform === 'win32' ? windowsPlaces(env) : unixPlaces(env);
  const projects = existing(otherFolders).filter((folder) => !system.some((path) => isWithin(path, folder)));
  return { system: outermost(system), personal: outermost([...personal, ...projects]) };
}
