import type { Backend } from '../backend.ts';
import { interruptRuns } from './runs.ts';

export const CHECKS_PER_SILENCE = 4;

/**
 * Gives a check that interrupts the runs of computers that have fallen silent.
 * Silence is counted in checks and not on the clock: this server sleeps and restarts with the computer that it serves,
 * and that computer must get the chance to send its first heartbeat afterwards.
 */
export function createSilenceCheck(backend: Backend): () => void {
  let silences = new Map<string, { seen: number | null; checks: number }>();
  return () => {
    const working = backend.database.all<{ device: string; seen: number | null }>(
      `SELECT DISTINCT device, seen FROM runs LEFT JOIN devices ON devices.id = device WHERE status = 'running'`,
    );
    silences = new Map(
      working.map(({ device, seen }) => {
        const last = silences.get(device);
        return [device, { seen, checks: last?.seen === seen ? last.checks + 1 : 0 }];
      }),
    );
    for (const [device, { checks }] of silences) {
      if (checks >= CHECKS_PER_SILENCE) interruptRuns(backend, device, 'running');
    }
  };
}
