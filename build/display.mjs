import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { giveUp } from './commands.mjs';

export const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** An Xauthority record for any address and display: without one, other users could watch and type. */
function authorityRecord() {
  const field = (/** @type {Buffer} */ bytes) => Buffer.concat([Buffer.from([0, bytes.length]), bytes]);
  const fields = [Buffer.alloc(0), Buffer.alloc(0), Buffer.from('MIT-MAGIC-COOKIE-1'), randomBytes(16)];
  return Buffer.concat([Buffer.from([0xff, 0xff]), ...fields.map(field)]);
}

/** Starts an X server that lasts as long as this process, and gives the variables that reach it.
 * @returns {Promise<{ DISPLAY: string, XAUTHORITY: string }>} */
export async function startVirtualDisplay() {
  const folder = mkdtempSync(join(tmpdir(), 'companion-display-'));
  const authority = join(folder, 'authority');
  writeFileSync(authority, authorityRecord());
  const args = ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp', '-noreset', '-auth', authority];
  // Detached, so that Ctrl+C lets the app quit before its display goes.
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'], detached: true });
  const failed = () => giveUp('The virtual display (Xvfb) did not start.');
  server.once('exit', failed);
  process.once('exit', () => {
    server.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  const [number] = await once(createInterface(server.stdout), 'line');
  server.off('exit', failed).unref();
  server.stdout.destroy();
  return { DISPLAY: `:${number}`, XAUTHORITY: authority };
}
