import { spawnSync } from 'node:child_process';
import { findOnPath, giveUp, isRoot, runStep, say } from './commands.mjs';

/** Debian 13 and Ubuntu 24.04 renamed the first two. */
function electronLibraries() {
  const suffix = spawnSync('dpkg-query', ['--show', 'libssl3t64']).status === 0 ? 't64' : '';
  return [`libgtk-3-0${suffix}`, `libasound2${suffix}`, 'libnss3', 'libgbm1', 'fonts-dejavu-core'];
}

/** Installs Debian packages as root; anyone else is told the command.
 * @param {string[]} packages */
function install(packages) {
  const names = packages.join(' ');
  if (!findOnPath('apt-get')) giveUp(`Install your system's equivalent of these Debian packages: ${names}`);
  if (!isRoot) giveUp(`System packages are missing. Install them with:\n\n  sudo apt-get install -y ${names}\n`);
  say(`Installing missing system packages: ${names}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  runStep('apt-get', ['update', '-qq'], { env });
  runStep('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], {
    env,
    stdio: ['ignore', 'ignore', 2],
  });
}

/** Makes sure that Linux has the given programs, and the libraries that `executable` links to.
 * @param {{ executable?: string, programs?: Record<string, string> }} needs `programs` maps each to its Debian package */
export function ensureSystemPackages({ executable, programs = {} }) {
  if (process.platform !== 'linux') return;
  const missing = Object.entries(programs).flatMap(([program, name]) => (findOnPath(program) ? [] : [name]));
  if (executable && spawnSync('ldd', [executable], { encoding: 'utf8' }).stdout?.includes('not found')) {
    missing.push(...electronLibraries());
  }
  if (missing.length > 0) install(missing);
}
