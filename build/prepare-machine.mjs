import { say } from './commands.mjs';
import { hasDisplay, startVirtualDisplay } from './display.mjs';
import { findRuntime } from './runtime.mjs';
import { ensureSystemPackages } from './system-packages.mjs';

/** Finds Electron, and gives it the libraries and the display that it needs.
 * @param {{ needsDisplay: boolean }} options */
export async function prepareMachine({ needsDisplay }) {
  const runtime = findRuntime();
  say(`Electron: ${runtime.source}`);
  const virtual = needsDisplay && !hasDisplay;
  ensureSystemPackages({ executable: runtime.executable, programs: virtual ? { Xvfb: 'xvfb', curl: 'curl' } : {} });
  return { runtime, virtual, displayEnv: virtual ? await startVirtualDisplay() : {} };
}
