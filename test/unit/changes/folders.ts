import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const ENV = { PATH: process.env.PATH as string };

export function write(folder, files) {
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Git as a user or an agent would run it. */
export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'gc.auto=0'];
  const env = { ...ENV, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

export function repositoryWith(folder, files) {
  mkdirSync(folder, { recursive: true });
  write(folder, files);
  git(folder, 'init', '-b', 'main');
  git(folder, 'add', '-A');
  git(folder, 'commit', '--quiet', '--allow-empty', '-m', 'First');
  return folder;
}

/** Sets up everything through which git can be made to run a program. Each would create `marker`. */
export function plantPrograms(folder, marker) {
  const program = join(folder, '.git', 'planted');
  const hooks = ['reference-transaction', 'post-index-change', 'post-checkout', 'pre-commit'];
  mkdirSync(join(folder, '.git', 'hooks'), { recursive: true });
  for (const path of [program, ...hooks.map((name) => join(folder, '.git', 'hooks', name))]) {
    writeFileSync(path, `#!/bin/sh\necho "$0" >> '${marker}'\n`, { mode: 0o755 });
  }
  write(folder, { '.gitattributes': '* filter=planted diff=planted merge=planted\n' });
  const keys = ['filter.planted.clean', 'filter.planted.smudge', 'diff.planted.textconv', 'merge.planted.driver'];
  for (const key of [...keys, 'diff.external', 'core.pager', 'core.fsmonitor']) git(folder, 'config', key, program);
}
