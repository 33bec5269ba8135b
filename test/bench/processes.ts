import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, sumBy } from 'es-toolkit';
import { commandLine, controlsOf, electronSwitches } from '../support/app.ts';
import { attachPage, PIPE_SWITCH } from './bare-page.ts';

const TICKS_PER_SECOND = 100;

/** A process can end between being listed and being read. */
const read = (path) => attempt(() => readFileSync(path, 'utf8'))[1] ?? '';
const statOf = (pid) => read(`/proc/${pid}/stat`).split(') ').at(-1).split(' ');

function treeOf(root) {
  const parents = readdirSync('/proc')
    .filter(Number)
    .map((pid) => [Number(pid), Number(statOf(pid)[1])]);
  const below = (pid) => [pid, ...parents.filter(([, parent]) => parent === pid).flatMap(([child]) => below(child))];
  return below(root);
}

function socketsOf(pid) {
  const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`))[1] ?? [];
  return descriptors.filter((fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`))[1]?.startsWith('socket:'))
    .length;
}

/** What a process and all below it use. Linux only. */
export function usageOf(root) {
  const tree = treeOf(root);
  const megabytes = (field) =>
    sumBy(tree, (pid) => Number(read(`/proc/${pid}/smaps_rollup`).match(`\n${field}:\\s+(\\d+)`)?.[1] ?? 0)) / 1024;
  return {
    processes: tree.length,
    sockets: sumBy(tree, socketsOf),
    pssMb: megabytes('Pss'),
    // Unlike PSS, this does not move when another program starts or stops sharing Electron's files.
    anonymousMb: megabytes('Pss_Anon'),
    cpuSeconds: sumBy(tree, (pid) => Number(statOf(pid)[11]) + Number(statOf(pid)[12])) / TICKS_PER_SECOND,
  };
}

/** Without Playwright, which would slow the start and hold memory. */
export function spawnElectron({ executablePath, args, env }) {
  const startedAt = performance.now();
  const child = spawn(executablePath, args, { env, stdio: ['ignore', 'pipe', 'ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const end = async (signal) => {
    child.kill(signal);
    await exited;
  };
  return { child, startedAt, quit: () => end('SIGTERM'), kill: () => end('SIGKILL') };
}

export const spawnApp = (machine, options) => spawnElectron(commandLine(machine, options));

/** The app, with the few of `launchApp`'s methods that need only its page and its control socket. */
export async function spawnAppWithPage(machine, { env }) {
  const app = spawnApp(machine, { env, args: [PIPE_SWITCH] });
  const page = await attachPage(app.child);
  return { ...app, page, ...controlsOf(machine, page) };
}

export async function spawnEmptyWindow(machine) {
  const args = [join(import.meta.dirname, 'empty-window'), ...electronSwitches];
  const empty = spawnElectron({ ...commandLine(machine), args });
  await once(empty.child.stdout, 'data');
  return { ...empty, paintedMs: performance.now() - empty.startedAt };
}
