import { mkdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { writeFileSync } from 'atomically';
import { pick } from 'es-toolkit';
import { execa } from 'execa';
import { failure, type Result, success } from '#shared/result.ts';
import { readSmallFile } from '../../agents/confinement/files.ts';
import { findGit, formatGitSettings } from '../../agents/confinement/git-settings.ts';
import type { Repository } from '../../agents/confinement/repository.ts';
import type { Environment } from '../../agents/environment.ts';

// An agent can write in its folder, so the settings, hooks and attributes there may be the agent's.
// Git is therefore always given a directory of the app's to read those from. It names no hook, filter or helper.

const TIMEOUT_MS = 5 * 60_000;
const MAX_OUTPUT_BYTES = 2 ** 30;
const OWN_SETTINGS = {
  'core.bare': 'false',
  'core.hooksPath': devNull,
  'core.fsmonitor': 'false',
  'core.attributesFile': devNull,
  'core.excludesFile': devNull,
  'core.logAllRefUpdates': 'true',
  'core.longPaths': 'true',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'user.name': 'Worklyn Companion',
  'user.email': 'companion@localhost',
};

export interface GitOptions {
  /** Works on this repository's refs, index and objects. Its settings and hooks are still not read. */
  repository?: Repository;
  /** Defaults to the repository's top. Commands run in it. */
  workTree?: string;
  /** An index file, in place of the repository's. */
  index?: string;
  /** Object folders, in place of the repository's. New objects go into the first. */
  objects?: string[];
  /** Settings for this one command. Never pass on one that a folder chose. */
  settings?: Record<string, string>;
  env?: Environment;
  input?: string | Uint8Array | Readable;
  /** Exit codes other than 0 that are an answer, not a failure. */
  answers?: number[];
  timeoutMs?: number;
}

/** Resolves with what git printed, and rejects with its complaint. Use only commands that stay out of submodules. */
export type Git = (args: string[], options?: GitOptions) => Promise<Buffer>;

/** Lets an index hold names that git would refuse to check out on some disks. Never use it for a checkout. */
export const ANY_NAME = { 'core.protectNTFS': 'false', 'core.protectHFS': 'false' };

export const NO_GIT = failure('noGit', 'Git is not installed on this computer.');

/** How a repository stores objects and refs is all that is taken from its settings. */
function formatOf(repository?: Repository): Record<string, string> {
  const settings = repository ? readSmallFile(join(repository.common, 'config')) : '';
  return {
    ...(/^\s*objectformat\s*=\s*sha256/im.test(settings) && { 'extensions.objectFormat': 'sha256' }),
    ...(/^\s*refstorage\s*=\s*reftable/im.test(settings) && { 'extensions.refStorage': 'reftable' }),
  };
}

function prepareOwnDirectory(home: string, format: Record<string, string>): string {
  const directory = join(home, ['git', ...Object.values(format)].join('-'));
  const all = { 'core.repositoryFormatVersion': '1', ...format, ...OWN_SETTINGS };
  const config = formatGitSettings(Object.entries(all).map(([key, value]) => ({ key, value })));
  if (readSmallFile(join(directory, 'config')) === config) return directory;
  for (const name of ['objects', 'refs']) mkdirSync(join(directory, name), { recursive: true, mode: 0o700 });
  writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/none\n');
  writeFileSync(join(directory, 'config'), config);
  return directory;
}

function placesOf(own: string, { repository, workTree = repository?.top, index, objects }: GitOptions): Environment {
  const [first, ...others] = objects ?? [join(repository?.common ?? own, 'objects')];
  const quoted = others.map((path) => `"${path.replace(/["\\]/g, '\\$&')}"`);
  return {
    GIT_DIR: repository?.gitFolder ?? own,
    // Git takes settings and hooks from here, but still finds the refs through GIT_DIR.
    GIT_COMMON_DIR: own,
    GIT_WORK_TREE: workTree ?? own,
    GIT_OBJECT_DIRECTORY: first as string,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(process.platform === 'win32' ? ';' : ':'),
    ...(repository && { GIT_SHALLOW_FILE: join(repository.common, 'shallow') }),
    ...(index && { GIT_INDEX_FILE: index }),
  };
}

/** `home` is a folder in the profile. `folder` is where an agent works: a git that lies there is never run. */
export function openGit(home: string, folder: string, env: Environment): Result<Git> {
  const program = findGit(folder, env);
  if (!program) return NO_GIT;
  return success(async (args, options = {}) => {
    const own = prepareOwnDirectory(home, formatOf(options.repository));
    const places = placesOf(own, options);
    const settings = Object.entries(options.settings ?? {}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
    const result = await execa(program, [...settings, ...args], {
      cwd: places.GIT_WORK_TREE,
      env: {
        ...pick(env, ['SystemRoot', 'TEMP', 'TMPDIR']),
        ...{ HOME: own, LC_ALL: 'C', GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' },
        ...{ GIT_OPTIONAL_LOCKS: '0', GIT_NO_REPLACE_OBJECTS: '1', GIT_ALLOW_PROTOCOL: '', GIT_FLUSH: '0' },
        ...places,
        ...options.env,
      },
      extendEnv: false,
      input: options.input ?? '',
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: MAX_OUTPUT_BYTES,
      timeout: options.timeoutMs ?? TIMEOUT_MS,
      reject: false,
    });
    const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (!result.failed || options.answers?.includes(result.exitCode ?? -1)) return bufferOf(result.stdout);
    const complaint = result.stderr?.length ? bufferOf(result.stderr).toString().trim() : result.originalMessage;
    throw new Error(`git ${args[0]}: ${complaint || (result.timedOut ? 'it took too long' : 'it failed')}`);
  });
}

/** The fields of an output that was asked for with `-z`. */
export function fieldsOf(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

export function linesOf(output: Buffer): string[] {
  return output.toString().split('\n').slice(0, -1);
}
