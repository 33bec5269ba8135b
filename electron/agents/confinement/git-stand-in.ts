import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mentionsCredential, withoutUserInfo } from './credentials.ts';
import { entriesOf, readSmallFile } from './files.ts';
import { formatGitSettings, type GitSetting, type GitUser } from './git-settings.ts';
import { existing } from './reach.ts';
import type { Repository } from './repository.ts';

const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Runs git with `standIn` for the repository's own folder, but only where the command is about that repository. */
function wrapperScript(git: string, gitFolder: string, standIn: string): string {
  return `#!/bin/sh
git=${quote(git)}
is_about_ours() (
  while [ $# -gt 1 ]; do
    case $1 in -C) cd "$2" || exit; shift 2 ;; -c) shift 2 ;; -*) shift ;; *) break ;; esac
  done
  case $1 in init | clone) exit 1 ;; esac
  [ "$(GIT_COMMON_DIR=${quote(standIn)} "$git" rev-parse --absolute-git-dir)" = ${quote(gitFolder)} ]
)
unset GIT_COMMON_DIR
if is_about_ours "$@" 2>/dev/null; then export GIT_COMMON_DIR=${quote(standIn)}; fi
exec "$git" "$@"
`;
}

/**
 * Hides a repository's settings if they hold a credential, such as a token in a remote's address.
 * Git gives up on settings that it cannot read, so a `git` in `programs` shows it a copy without the credential.
 */
export function standInForSettings(
  { gitFolder, common }: Repository,
  all: GitSetting[],
  folder: string,
  { git }: GitUser,
): { hidden: string[]; programs?: string } {
  const own = all.filter(({ scope }) => scope === 'local');
  const files = existing([join(common, 'config'), ...own.map(({ file }) => file)]);
  const hidden = files.filter((file) => mentionsCredential(readSmallFile(file)));
  if (hidden.length === 0 || !git || process.platform === 'win32') return { hidden };

  const [standIn, programs] = [join(folder, 'git'), join(folder, 'bin')];
  for (const each of [standIn, programs]) mkdirSync(each);
  for (const { name } of entriesOf(common)) {
    if (!['config', 'commondir'].includes(name)) symlinkSync(join(common, name), join(standIn, name));
  }
  const kept = own
    .map(({ key, value }) => ({ key: withoutUserInfo(key), value: withoutUserInfo(value) }))
    .filter(({ key, value }) => !key.startsWith('include') && !mentionsCredential(`${key}=${value}`));
  writeFileSync(join(standIn, 'config'), formatGitSettings(kept));
  writeFileSync(join(programs, 'git'), wrapperScript(git, gitFolder, standIn), { mode: 0o755 });
  return { hidden, programs };
}
