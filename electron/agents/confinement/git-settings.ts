import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { chunk } from 'es-toolkit';
import { execa } from 'execa';
import { isWithin } from '../../storage/paths.ts';
import { type Environment, splitPath } from '../environment.ts';
import { mentionsCredential } from './credentials.ts';
import { existing } from './reach.ts';

const GIT_TIMEOUT_MS = 2000;
/** Who the user is, and what decides the content of a commit. Signing is left out: its key is hidden. */
const CARRIED =
  /^((user|author|committer)\.(name|email)|core\.(autocrlf|eol|safecrlf|ignorecase|quotepath|longpaths)|init\.defaultbranch|safe\.directory|(pull|merge|rebase|i18n)\.\w+|filter\..+)$/;
/** Settings that name a file of the user's, with the name that it has by default. */
const NAMED_FILES = { 'core.excludesfile': 'ignore', 'core.attributesfile': 'attributes' };

export interface GitUser {
  home: string;
  env: Environment;
  /** Missing where git is not installed. */
  git?: string;
  timeoutMs?: number;
}

/** Never one that an agent could have put in `folder`, since the app runs it unconfined. */
export function findGit(folder: string, env: Environment): string | undefined {
  const name = process.platform === 'win32' ? 'git.exe' : 'git';
  const candidates = splitPath(env.PATH).map((entry) => join(entry, name));
  return candidates.find((path) => !isWithin(path, folder) && existing([path]).some((real) => !isWithin(real, folder)));
}

export interface GitSetting {
  /** Such as `global` or `local`. */
  scope: string;
  file?: string;
  key: string;
  value: string;
}

/** For questions that run nothing which the repository's settings name. Gives `undefined` where git fails or is missing. */
export async function askGit(
  args: string[],
  cwd: string,
  { env, git, timeoutMs = GIT_TIMEOUT_MS }: GitUser,
): Promise<string[] | undefined> {
  if (!git) return undefined;
  const options = { cwd, env, extendEnv: false, reject: false, stdin: 'ignore', timeout: timeoutMs } as const;
  const { failed, stdout } = await execa(git, ['-c', 'core.fsmonitor=false', ...args, '-z'], options);
  return failed ? undefined : stdout.split('\0').slice(0, -1);
}

/** Git itself is asked, since an identity can depend on the folder through `includeIf`. */
export async function readGitSettings(top: string, user: GitUser): Promise<GitSetting[]> {
  const fields = (await askGit(['config', '--list', '--show-scope', '--show-origin'], top, user)) ?? [];
  return chunk(fields, 3).map(([scope = '', origin = '', entry = '']) => {
    const [key = '', ...lines] = entry.split('\n');
    const file = origin.startsWith('file:') ? resolve(top, origin.slice('file:'.length)) : undefined;
    return { scope, file, key, value: lines.length > 0 ? lines.join('\n') : 'true' };
  });
}

export function pathInSetting(value: string, top: string, home: string): string {
  return resolve(
    top,
    value.replace(/^~(?=\/)/, () => home),
  );
}

export function formatGitSettings(settings: Pick<GitSetting, 'key' | 'value'>[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const format = ({ key, value }: Pick<GitSetting, 'key' | 'value'>): string => {
    const [section, ...middle] = key.split('.');
    const name = middle.pop();
    return `[${section}${middle.length > 0 ? ` ${quote(middle.join('.'))}` : ''}]\n${name} = ${quote(value)}\n`;
  };
  return settings.map(format).join('');
}

/** Writes the user's own settings, less all that could hold a credential, into `folder` for commands to use instead. */
export function copyGitSettings(
  all: GitSetting[],
  folder: string,
  { home, env }: GitUser,
): { readable: string[]; env: Environment } {
  // The repository's own settings may be an agent's, and must not choose what becomes readable.
  const own = all.filter(({ scope }) => scope !== 'local' && scope !== 'worktree');
  const files = Object.entries(NAMED_FILES).flatMap(([key, name]) => {
    const usual = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git', name);
    const named = own.findLast((setting) => setting.key === key)?.value ?? usual;
    return existing([pathInSetting(named, home, home)]).map((value) => ({ key, value }));
  });
  const carried = own.filter(({ key, value }) => CARRIED.test(key) && !mentionsCredential(value));
  const copy = join(folder, 'gitconfig');
  writeFileSync(copy, formatGitSettings([...carried, ...files]));
  return { readable: files.map(({ value }) => value), env: { GIT_CONFIG_GLOBAL: copy, GIT_CONFIG_NOSYSTEM: '1' } };
}
