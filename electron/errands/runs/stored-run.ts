import { truncate } from 'es-toolkit/compat';
import { z } from 'zod';
import { type Run, runSchema } from '#shared/ipc/errands.ts';
import type { ErrandRun } from '#shared/worklyn/errand.ts';
import { isAtWork, type Phase, phaseSchema } from './phase.ts';

const TITLE_CHARACTERS = 120;

/** What the screens know of a run, and the journal works out from its phase. */
const FROM_PHASE = {
  status: true,
  isStopping: true,
  waitingFor: true,
  expiresAt: true,
  delivery: true,
  closedAs: true,
} as const;

export const storedRunSchema = runSchema.omit(FROM_PHASE).extend({
  phase: phaseSchema,
  /** It was started in this computer's window. */
  isAskedHere: z.boolean().optional(),
  /** Where its agent worked. If that is in a worktree, `project` is the real path of the folder that it was sent to. */
  realFolder: z.string().optional(),
  project: z.string().optional(),
});
export type StoredRun = z.infer<typeof storedRunSchema>;

function factsOf(phase: Phase, place: Run['place']): Pick<Run, keyof typeof FROM_PHASE> {
  switch (phase.name) {
    case 'waiting':
      return { status: 'waiting', waitingFor: phase.reason };
    case 'held':
      return { status: 'waiting', waitingFor: phase.reason, expiresAt: phase.expiresAt };
    case 'elsewhere':
      // A server does not say when another computer takes a run.
      return { status: place === 'cloud' ? 'running' : 'waiting' };
    case 'reporting':
      return { status: phase.status, delivery: 'pending', closedAs: phase.closedAs };
    case 'ended':
      return { status: phase.status, delivery: phase.delivery, closedAs: phase.closedAs };
    default:
      return { status: 'running', isStopping: phase.name === 'stopping' || undefined, closedAs: phase.closedAs };
  }
}

/** The run as the screens and the rest of the app see it. */
export function describeRun(run: StoredRun): Run {
  const isUsageLimit = run.problem?.code === 'usageLimit' || undefined;
  return runSchema.parse({ ...run, ...factsOf(run.phase, run.place), denialCount: run.denials?.length, isUsageLimit });
}

/** It waits or runs on this computer. */
export function isUnderWayHere({ phase }: StoredRun): boolean {
  return phase.name === 'waiting' || phase.name === 'held' || isAtWork(phase);
}

export function titleOf(text: string): string {
  return truncate(text.trim().split('\n', 1)[0]?.trim(), { length: TITLE_CHARACTERS, omission: '…' });
}

export function firstRecord(run: ErrandRun, workspaceId: string, place: StoredRun['place']): StoredRun {
  const { id, device, agent, model, folder, thread, prompt, startedAt } = run;
  // Whatever the server last said of it: following or taking it tells the rest.
  const phase: Phase = { name: place === 'here' ? 'waiting' : 'elsewhere' };
  return {
    id,
    workspaceId,
    title: titleOf(prompt),
    place,
    device,
    agent,
    model,
    folder,
    thread,
    prompt,
    startedAt,
    phase,
    seen: false,
  };
}
