import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { once } from 'es-toolkit';
import which from 'which';
import { z } from 'zod';
import { AGENT_LIMITS } from '../limits.ts';
import { listProcesses, type ProcessRow } from './process-table.ts';

/** Enough to find an agent's processes again after a restart, and no one else's. */
export const processIdentitySchema = z.object({ pid: z.number(), started: z.string(), mark: z.number().optional() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

const POLL_MS = 20;
const UNKILLABLE_MS = 5000;

const findPrlimit = once(() =>
  process.platform === 'linux' ? which.sync('prlimit', { path: '/usr/bin:/bin', nothrow: true }) : null,
);

/**
 * Marks a command and all that it starts with a random limit on file locks, which Linux inherits but never enforces.
 * Unlike a parent, a session or a variable, that survives daemonising and `env -i`, and is read without seeing secrets.
 */
export function markCommand(file: string, args: string[]): { file: string; args: string[]; mark?: number } {
  const prlimit = findPrlimit();
  if (!prlimit) return { file, args };
  const mark = randomInt(2 ** 32, 2 ** 48);
  return { file: prlimit, args: [`--locks=${mark}:`, '--', file, ...args], mark };
}

export async function identify(pid: number, mark?: number): Promise<ProcessIdentity> {
  const [row] = await listProcesses(pid);
  return { pid, started: row?.started ?? '', mark };
}

/** The rows that are `known`, carry their mark, or descend from one that does. */
export function membersOf(table: ProcessRow[], known: ProcessIdentity[], platform = process.platform): ProcessRow[] {
  const isKnown = (row: ProcessRow): boolean =>
    known.some(({ pid, started, mark }) => (row.pid === pid && row.started === started) || (mark && row.mark === mark));
  // Windows goes on naming a dead parent, whose number a younger process may have by now.
  const isChild = (row: ProcessRow, parent: ProcessRow): boolean =>
    row.parent === parent.pid && (platform !== 'win32' || row.started >= parent.started);
  const members = new Set(table.filter(isKnown));
  for (const member of members) {
    for (const row of table) if (isChild(row, member) || row.group === member.pid) members.add(row);
  }
  return [...members];
}

function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended, or belongs to another user.
  }
}

/**
 * Ends an agent and all that it started, also from an identity journalled before a crash. A process that merely has
 * the same pid is spared. Resolves when they are gone.
 */
export async function endProcessTree(identity: ProcessIdentity, graceMs = AGENT_LIMITS.killGraceMs): Promise<void> {
  const begun = performance.now();
  let known = [identity];
  for (let waited = 0; waited < graceMs + UNKILLABLE_MS; waited = performance.now() - begun) {
    const members = membersOf(await listProcesses(), known);
    if (members.length === 0) return;
    const asked = new Set(known.slice(1).map(({ pid }) => pid));
    for (const { pid } of members) {
      if (waited >= graceMs) sendSignal(pid, 'SIGKILL');
      else if (!asked.has(pid)) sendSignal(pid, 'SIGTERM');
    }
    // Remembered, because a process whose parent has died can no longer be found through it.
    known = [identity, ...members.map(({ pid, started }) => ({ pid, started }))];
    await sleep(Math.max(POLL_MS, waited / 10));
  }
}
