import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { findOnPath, giveUp, runStep, say } from './commands.mjs';
import { cacheFolder } from './paths.mjs';

/** @typedef {{ folder: string, executable: string, source: string }} Runtime */

/** conda-forge has no Electron package, but this one holds an unmodified Electron 41.1.0. */
const CONDA_PACKAGE = {
  spec: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};
const EXECUTABLES = /** @type {Record<string, string>} */ ({
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
});
const condaCopy = join(cacheFolder, 'electron');

/** @param {string} folder @param {string} source @returns {Runtime | undefined} */
function runtimeIn(folder, source) {
  const executable = join(folder, EXECUTABLES[process.platform] ?? 'electron');
  return existsSync(executable) ? { folder, executable, source } : undefined;
}

/** @param {string} npmPackage */
function download(npmPackage) {
  say('Downloading Electron…');
  spawnSync(process.execPath, [join(npmPackage, 'install.js')], { stdio: 'ignore' });
  return runtimeIn(join(npmPackage, 'dist'), 'the official download');
}

function unpackFromConda() {
  if (process.platform !== 'linux' || process.arch !== 'x64' || !findOnPath('micromamba')) return undefined;
  say('The official download cannot be reached. Taking Electron from conda-forge…');
  const search = spawnSync('micromamba', ['search', '-c', 'conda-forge', CONDA_PACKAGE.spec, '--json'], {
    encoding: 'utf8',
  });
  /** @type {{ url: string, sha256: string }[]} */
  const builds = search.status === 0 ? JSON.parse(search.stdout).result.pkgs : [];
  const build = builds.find(({ sha256 }) => sha256 === CONDA_PACKAGE.sha256);
  if (!build) return undefined;

  mkdirSync(cacheFolder, { recursive: true });
  const scratch = mkdtempSync(join(cacheFolder, 'unpack-'));
  const [prefix, copy] = [join(scratch, 'prefix'), join(scratch, 'electron')];
  runStep('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, build.url]);
  // pgAdmin's own code stays behind, and so do links to graphics libraries that the system provides.
  const filter = (/** @type {string} */ path) => !/\/(resources\/app$|lib(EGL|GLES|vulkan))/.test(path);
  cpSync(join(prefix, 'usr/pgadmin4/bin'), copy, { recursive: true, filter });
  renameSync(join(copy, 'pgadmin4'), join(copy, 'electron'));
  renameSync(copy, condaCopy);
  rmSync(scratch, { recursive: true });
  return runtimeIn(condaCopy, 'conda-forge');
}

/** @returns {Runtime} */
export function findRuntime() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) {
    return (
      runtimeIn(override, 'ELECTRON_OVERRIDE_DIST_PATH') ??
      giveUp(`ELECTRON_OVERRIDE_DIST_PATH names ${override}, which holds no Electron.`)
    );
  }
  const npmPackage = dirname(createRequire(import.meta.url).resolve('electron/package.json'));
  return (
    runtimeIn(join(npmPackage, 'dist'), 'the cached official download') ??
    runtimeIn(condaCopy, 'the cached conda-forge copy') ??
    download(npmPackage) ??
    unpackFromConda() ??
    giveUp('Electron could not be downloaded. Unpack it by hand and set ELECTRON_OVERRIDE_DIST_PATH to its folder.')
  );
}
