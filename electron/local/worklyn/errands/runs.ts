import { randomUUID } from 'node:crypto';
import {
  type ErrandRequest,
  type ErrandRun,
  isOver,
  MAX_REPLY_CHARACTERS,
  type RunEnd,
  type RunStatus,
} from '#shared/worklyn/errand.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';
import { findDevice, liveDevice } from './devices.ts';

/** This server has no cloud, so every run is held for a computer. */
export type LocalRun = ErrandRun & { device: string };

function save(backend: Backend, run: LocalRun): LocalRun {
  backend.database.run(
    `INSERT INTO runs (id, account, device, status, changed, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
     ON CONFLICT (id) DO UPDATE SET status = ?4, changed = ?5, body = ?6`,
    ...[run.id, run.account, run.device, run.status, backend.now(), JSON.stringify(run)],
  );
  backend.events.emit(`work:${run.device}`);
  backend.events.emit(`run:${run.id}`);
  return run;
}

export function findRun({ database, now, limits }: Backend, account: string, id: string): LocalRun | undefined {
  const sql = 'SELECT body FROM runs WHERE id = ? AND account = ? AND changed >= ?';
  const row = database.get<{ body: string }>(sql, id, account, now() - limits.runKeptMs);
  return row && JSON.parse(row.body);
}

export function ownRun(backend: Backend, account: string, id: string): LocalRun {
  const run = findRun(backend, account, id);
  if (!run) throw new Refusal('notFound', 'This account has no such run.');
  return run;
}

export function startRun(backend: Backend, account: string, request: ErrandRequest): LocalRun {
  const { prompt, where, model, folder, device } = request;
  if (!prompt.trim()) throw new Refusal('invalid', 'The prompt is blank.');
  if (where === 'cloud') {
    throw new Refusal('sandboxUnavailable', 'The local workspace has no cloud. Run the errand on a computer.');
  }
  if (!device || !folder) throw new Refusal('invalid', 'A local run needs a device and a folder.');
  const { name, agents } = liveDevice(backend, account, device);
  const agent = agents.find(({ id, installed }) => installed && id === (request.agent ?? id))?.id;
  if (!agent) {
    const install = agents.find(({ id }) => id === request.agent)?.install;
    const missing = request.agent ? `${request.agent} is not` : 'No agent is';
    throw new Refusal('agentMissing', `${missing} installed on ${name}.${install ? ` To install it: ${install}` : ''}`);
  }
  const startedAt = new Date(backend.now()).toISOString();
  const id = randomUUID();
  return save(backend, { id, account, where, agent, model, prompt, folder, device, status: 'waiting', startedAt });
}

export function takeRun(backend: Backend, run: LocalRun, device: string): LocalRun {
  if (run.device !== device || run.status !== 'waiting') {
    throw new Refusal('notFound', 'That run is not waiting for this computer.');
  }
  return save(backend, { ...run, status: 'running' });
}

export function closeRun(backend: Backend, run: LocalRun, status: RunStatus, reply?: ErrandRun['reply']): LocalRun {
  if (isOver(run.status)) return run;
  return save(backend, { ...run, status, reply, endedAt: new Date(backend.now()).toISOString() });
}

export function endRun(backend: Backend, run: LocalRun, { status, text }: RunEnd): LocalRun {
  if (status === 'stopped') return closeRun(backend, run, status);
  // By code point, so that the cut never splits a character.
  const kept = [...text.slice(-2 * MAX_REPLY_CHARACTERS)].slice(-MAX_REPLY_CHARACTERS).join('');
  const kind = status === 'done' && kept.trimEnd().endsWith('?') ? 'question' : 'statement';
  return closeRun(backend, run, status, { kind, text: kept });
}

export function stopRun(backend: Backend, run: LocalRun): LocalRun {
  if (run.status !== 'running' || !findDevice(backend, run.account, run.device)?.live) {
    return closeRun(backend, run, 'stopped');
  }
  backend.database.run('UPDATE runs SET stopAsked = 1 WHERE id = ?', run.id);
  backend.events.emit(`work:${run.device}`);
  return run;
}

/** Ends the computer's runs that are in `status`, except those in `spared`. */
export function interruptRuns(backend: Backend, device: string, status: RunStatus, spared: string[] = []): void {
  const rows = backend.database.all<{ body: string }>(
    'SELECT body FROM runs WHERE status = ? AND device = ? AND id NOT IN (SELECT value FROM json_each(?))',
    ...[status, device, JSON.stringify(spared)],
  );
  for (const { body } of rows) closeRun(backend, JSON.parse(body), 'interrupted');
}
