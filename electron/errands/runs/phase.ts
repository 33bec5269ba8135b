import { z } from 'zod';
import { type Run, runSchema } from '#shared/ipc/errands.ts';
import { type RunStatus, runStatusSchema } from '#shared/worklyn/errand.ts';

// The life of a run on this computer. Each change is journalled before it is acted on:
//
//   waiting <-> held
//      |  \___________________________________________
//      v                                              v
//   running -> (stopping) -> finishing -> reporting -> ended
//
// The agent starts on the way into `running`, and nothing leads back there, so no agent runs twice.
// An answer is stored on the way into `finishing`, and nothing later replaces it.

const endingSchema = runSchema.pick({ status: true, problem: true });
export type RunEnding = z.infer<typeof endingSchema>;

const beforeStart = {
  /** The user allowed it, under "ask before each run". */
  isAllowed: z.boolean().optional(),
  /** This computer may have asked the server for it. Saved before asking, since the answer can be lost. */
  isClaimed: z.boolean().optional(),
};
/** How the server ended a run that this computer had not reported. */
const closedAs = runStatusSchema.optional();
const status = runStatusSchema;

export const phaseSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('waiting'), reason: z.enum(['agents', 'turn', 'server']).optional(), ...beforeStart }),
  z.object({ name: z.literal('held'), reason: z.enum(['resume', 'approval']), expiresAt: z.number(), ...beforeStart }),
  z.object({ name: z.literal('running'), closedAs }),
  z.object({ name: z.literal('stopping'), ending: endingSchema, closedAs }),
  // The outcome is known, and what the turn started is being ended.
  z.object({ name: z.literal('finishing'), status, closedAs }),
  z.object({ name: z.literal('reporting'), status, didRun: z.boolean(), closedAs }),
  z.object({ name: z.literal('ended'), status, delivery: z.enum(['delivered', 'undelivered']).optional(), closedAs }),
  // Another computer or the cloud has it, and this one only follows.
  z.object({ name: z.literal('elsewhere') }),
]);
export type Phase = z.infer<typeof phaseSchema>;
type PhaseOf<Name> = Extract<Phase, { name: Name }>;

export type RunOutcome = RunEnding & Pick<Run, 'answer' | 'isQuestion' | 'denials' | 'usage'>;

export type RunChange =
  | ({ type: 'wait' } & Pick<PhaseOf<'waiting'>, 'reason'>)
  | ({ type: 'hold' } & Pick<PhaseOf<'held'>, 'reason' | 'expiresAt'>)
  | { type: 'allow' }
  | { type: 'claim' }
  /** The server confirmed the take. */
  | { type: 'start' }
  /** A stop, a refusal, a quit or a sign-out. */
  | { type: 'end'; ending: RunEnding }
  | { type: 'outcome'; outcome: RunOutcome }
  /** No process of the run is left. */
  | { type: 'agentGone' }
  | { type: 'serverClosed'; status: RunStatus }
  /** The server's last word. With no status, it did not take the report. */
  | { type: 'reported'; status?: RunStatus };

/** What a change makes of a run. */
export type Transition = { phase: Phase } & Partial<Omit<RunOutcome, 'status'> & Pick<Run, 'seen'>>;

export function failedWith({ code, error }: { code: string; error: string }): RunEnding {
  return { status: 'failed', problem: { code, error } };
}

const STOPPED: RunEnding = { status: 'stopped' };
const CUT_SHORT = failedWith({
  code: 'crashed',
  error: 'Worklyn Companion closed unexpectedly during the errand. It was not run again, and may be partly done.',
});

function toReporting({ status, problem }: RunEnding, didRun: boolean, closedAs?: RunStatus): Transition {
  return { phase: { name: 'reporting', status, didRun, closedAs }, problem };
}

function beforeItStarts(phase: PhaseOf<'waiting' | 'held'>, change: RunChange): Transition | undefined {
  const { isAllowed, isClaimed } = phase;
  const waiting = { name: 'waiting', isAllowed, isClaimed } as const;
  switch (change.type) {
    case 'wait':
      return { phase: { ...waiting, reason: change.reason } };
    case 'hold':
      return { phase: { ...waiting, name: 'held', reason: change.reason, expiresAt: change.expiresAt } };
    case 'allow':
      return phase.reason === 'approval' ? { phase: { ...waiting, isAllowed: true } } : undefined;
    case 'claim':
      return phase.name === 'waiting' ? { phase: { ...waiting, reason: 'server', isClaimed: true } } : undefined;
    case 'start':
      return phase.reason === 'server' ? { phase: { name: 'running' } } : undefined;
    case 'end':
      return toReporting(change.ending, false);
    case 'serverClosed':
      return toReporting(STOPPED, false, change.status);
    default:
      return undefined;
  }
}

function whileItRuns(phase: PhaseOf<'running' | 'stopping'>, change: RunChange): Transition | undefined {
  const { closedAs } = phase;
  const asked = phase.name === 'stopping' ? phase.ending : undefined;
  switch (change.type) {
    case 'end':
      return asked ? undefined : { phase: { name: 'stopping', ending: change.ending, closedAs } };
    case 'serverClosed':
      // An agent that the server merely gave up on goes on, and its answer is kept here.
      if (change.status !== 'stopped') return { phase: { ...phase, closedAs: change.status } };
      return { phase: { name: 'stopping', ending: asked ?? STOPPED, closedAs: change.status } };
    case 'outcome': {
      const { status, ...said } = { ...change.outcome, ...(change.outcome.status === 'stopped' && asked) };
      return { ...said, phase: { name: 'finishing', status, closedAs } };
    }
    case 'agentGone':
      return toReporting(asked ?? CUT_SHORT, true, closedAs);
    default:
      return undefined;
  }
}

function afterReport({ status, didRun, closedAs }: PhaseOf<'reporting'>, said: RunStatus | undefined): Transition {
  const delivered = { name: 'ended', delivery: 'delivered' } as const;
  if (said === status) return { phase: { ...delivered, status } };
  // No agent ran, so there is no answer to keep: the server's ending is the true one.
  if (said && !didRun) return { phase: { ...delivered, status: said }, problem: undefined };
  // That is news to the user, even if they have already read the answer.
  return { phase: { name: 'ended', status, delivery: 'undelivered', closedAs: said ?? closedAs }, seen: false };
}

/** Pure. Gives nothing for a change that does not apply in this phase. */
export function transition(phase: Phase, change: RunChange): Transition | undefined {
  switch (phase.name) {
    case 'waiting':
    case 'held':
      return beforeItStarts(phase, change);
    case 'running':
    case 'stopping':
      return whileItRuns(phase, change);
    case 'finishing':
      return change.type === 'agentGone' ? { phase: { ...phase, name: 'reporting', didRun: true } } : undefined;
    case 'reporting':
      return change.type === 'reported' ? afterReport(phase, change.status) : undefined;
    case 'elsewhere': {
      if (change.type !== 'outcome') return undefined;
      const { status, ...said } = change.outcome;
      return { ...said, phase: { name: 'ended', status } };
    }
    case 'ended':
      return undefined;
  }
}

export function isBeforeStart(phase: Phase): phase is PhaseOf<'waiting' | 'held'> {
  return phase.name === 'waiting' || phase.name === 'held';
}

/** Its agent may have processes. */
export function isAtWork({ name }: Phase): boolean {
  return name === 'running' || name === 'stopping' || name === 'finishing';
}

/** Every heartbeat has to name it, or the server would end it. */
export function isNamedInBeats(phase: Phase): boolean {
  return isBeforeStart(phase) ? Boolean(phase.isClaimed) : isAtWork(phase) || phase.name === 'reporting';
}
