import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runStep, say } from './commands.mjs';
import { root } from './paths.mjs';

/** @param {string} lockFile */
function packagesIn(lockFile) {
  const file = join(root, lockFile);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

/** Installs the locked dependencies unless they are all there. */
export function ensureDependencies() {
  const [locked, installed] = [packagesIn('package-lock.json'), packagesIn('node_modules/.package-lock.json')];
  const folders = Object.keys(locked[''].devDependencies).map((name) => `node_modules/${name}`);
  if (folders.every((folder) => installed[folder]?.version === locked[folder].version)) return;
  say('Installing dependencies (npm ci)…');
  runStep('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: root,
    shell: process.platform === 'win32',
  });
}
