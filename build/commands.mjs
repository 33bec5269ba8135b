import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

/** @typedef {import('node:child_process').SpawnOptions} SpawnOptions */

export const isRoot = process.getuid?.() === 0;

/** Progress goes to stderr, so that `--status` leaves only JSON on stdout.
 * @param {string} message */
export function say(message) {
  process.stderr.write(`${message}\n`);
}

/** @param {string} message @returns {never} */
export function giveUp(message) {
  say(message);
  process.exit(1);
}

/** Gives an empty string when it is not there.
 * @param {string} program */
export function findOnPath(program) {
  return spawnSync('sh', ['-c', 'command -v "$1"', 'sh', program], { encoding: 'utf8' }).stdout.trim();
}

/** Runs a set-up step and ends this process if it fails.
 * @param {string} program @param {string[]} args @param {import('node:child_process').SpawnSyncOptions} [options] */
export function runStep(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) giveUp(`${[program, ...args].join(' ')} failed${error ? `: ${error.message}` : '.'}`);
}

/** Runs a program in the foreground, passing signals on, and gives its exit code.
 * @param {string} program @param {string[]} args @param {SpawnOptions} [options] @returns {Promise<number>} */
export async function runToEnd(program, args, options = {}) {
  const child = spawn(program, args, { stdio: 'inherit', ...options });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal));
  }
  const [code, signal] = /** @type {[number | null, NodeJS.Signals]} */ (await once(child, 'exit'));
  return code ?? 128 + constants.signals[signal];
}
