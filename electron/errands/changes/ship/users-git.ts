import { hash } from 'node:crypto';
import { accessSync, constants, realpathSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { attempt } from 'es-toolkit';
import { execa, type Options } from 'execa';
import type { Consent, GitProgram, GitPrograms } from '#shared/ipc/ship.ts';
import { failure } from '#shared/result.ts';
import { mentionsCredential, withoutUserInfo } from '../../../agents/confinement/credentials.ts';
import { readSmallFile } from '../../../agents/confinement/files.ts';
import type { Checkout } from '../checkout.ts';

// A commit and a push need the user's own git: their name, signature, credentials and hooks. That git also obeys
// whatever the repository sets up, so all of that which could run a program is shown to the user first.

const TIMEOUT_MS = 15 * 60_000;
const MAX_COMPLAINT_CHARACTERS = 4000;

/** Settings that are known to start no program in a commit or a push. Any other counts as one that may. */
const HARMLESS = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|bare|worktree|filemode|symlinks|ignorecase|precomposeunicode|logallrefupdates)',
    'core\\.(autocrlf|eol|safecrlf|longpaths|quotepath|untrackedcache|sparsecheckout\\w*|excludesfile)',
    // These are turned off, never used, or shown by what they lead to.
    'core\\.(fsmonitor|editor|pager|hookspath)|include(if\\..+)?\\.path',
    'extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)',
    'remote\\.(pushdefault|.+\\.(url|pushurl|fetch|tagopt|prune|gh-resolved|partialclonefilter))',
    '(user|author|committer)\\.(name|email|signingkey)|(commit|tag)\\.gpgsign|gpg\\.format',
    'lfs\\.(repositoryformatversion|.+\\.(access|locksverify))',
    '(alias|branch|submodule|color|gui|init|pull|push|fetch|rebase|rerere|gc|maintenance|index|feature)\\..+',
  ].join('|')})$`,
);

const ALWAYS = ['core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false', 'submodule.recurse=false'];

export const CHANGED_SINCE = failure(
  'changed',
  'The branch, hooks or settings of the repository have changed since they were shown. Nothing was run. Look again.',
);

export function withoutCredentials(text: string): string {
  return withoutUserInfo(text).replace(/.+/g, (line) =>
    mentionsCredential(line) ? '(hidden: it may hold a secret)' : line,
  );
}

/** Resolves with what the program printed, and rejects with the end of its complaint. */
export async function runAsUser(
  program: string,
  args: string[],
  options: Pick<Options, 'cwd' | 'env'> & { input?: string },
): Promise<string> {
  const { failed, timedOut, stdout, all, originalMessage } = await execa(program, args, {
    input: '',
    ...options,
    extendEnv: false,
    all: true,
    reject: false,
    timeout: TIMEOUT_MS,
    killDescendants: true,
  });
  if (!failed) return stdout;
  const said = withoutCredentials(all?.trim() || originalMessage || 'It failed, and gave no reason.');
  throw new Error(`${said.slice(-MAX_COMPLAINT_CHARACTERS)}${timedOut ? '\nIt took too long, and was stopped.' : ''}`);
}

/** Without `consent`, use it only for questions about settings. */
export function usersGit(
  { program, env, repository }: Checkout,
  args: string[],
  { consent, input, index }: { consent?: Consent; input?: string; index?: string } = {},
): Promise<string> {
  const settings = [...ALWAYS, ...(consent && !consent.runsHooks ? [`core.hooksPath=${devNull}`] : [])];
  return runAsUser(program, [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: repository.top,
    env: { ...env, GIT_TERMINAL_PROMPT: '0', ...(index && { GIT_INDEX_FILE: index }) },
    input: input ?? '',
  });
}

/** What a step with these hooks would run. The digest also covers the hooks' text, and `target`. */
export async function listPrograms(checkout: Checkout, hookNames: string[], target: unknown): Promise<GitPrograms> {
  const { top, gitFolder } = checkout.repository;
  const places = await usersGit(checkout, ['rev-parse', '--show-toplevel', '--git-dir', '--git-path', 'hooks']);
  const [itsTop = '', itsGitFolder = '', hooksFolder = ''] = places.split('\n').map((path) => resolve(top, path));
  if (realpathSync.native(itsTop) !== top || realpathSync.native(itsGitFolder) !== gitFolder) {
    throw new Error(`The settings of ${top} lead git to another folder, so nothing is run there.`);
  }
  const hooks = hookNames
    .map((name): GitProgram => ({ kind: 'hook', name, detail: join(hooksFolder, name) }))
    .filter(({ detail }) => !attempt(() => accessSync(detail, constants.X_OK))[0]);
  // Newer versions of git also take hooks from settings, which may be the user's own and still run the project's code.
  const settings = checkout.settings.filter(({ key, isUsers }) =>
    isUsers ? key.startsWith('hook.') : !HARMLESS.test(key),
  );
  const shown = settings.map(({ key, value }): GitProgram => {
    const isSecret = /\.(extraheader|\w*(password|token|secret)\w*)$/.test(key) || mentionsCredential(value);
    return { kind: 'setting', name: withoutCredentials(key), detail: isSecret ? '(hidden)' : withoutUserInfo(value) };
  });
  const texts = hooks.map(({ detail }) => readSmallFile(detail));
  return { programs: [...hooks, ...shown], digest: hash('sha256', JSON.stringify([hooks, texts, settings, target])) };
}
