import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, Platform } from 'electron-builder';
import { builderConfig } from './builder-config.mjs';
import { bundle } from './bundle.mjs';
import { findOnPath } from './commands.mjs';
import { root } from './paths.mjs';
import { findRuntime } from './runtime.mjs';
import { ensureSystemPackages } from './system-packages.mjs';

/** These need no download. The installers (deb, AppImage, dmg, nsis) are built by naming them. */
const DEFAULT_TARGETS = ['dir', 'tar.gz'];

/** Packages the runtime that the tests ran on, into `release/`.
 * @param {string[]} args */
export async function packageApp(args) {
  const targets = args.length > 0 ? args : DEFAULT_TARGETS;
  await bundle();
  const { folder } = findRuntime();
  if (process.platform === 'linux' && targets.includes('tar.gz')) {
    // Otherwise electron-builder downloads a 7-Zip of its own.
    ensureSystemPackages({ programs: { '7za': 'p7zip-full' } });
    process.env.ELECTRON_BUILDER_7ZIP_PATH ??= findOnPath('7za');
  }
  // The default level takes minutes, to save a few percent.
  process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ??= '3';
  const electronVersion = readFileSync(join(folder, 'version'), 'utf8').trim().replace(/^v/, '');
  await build({
    projectDir: root,
    targets: Platform.current().createTarget(targets),
    config: { ...builderConfig, electronDist: folder, electronVersion },
  });
  return 0;
}
