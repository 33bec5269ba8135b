import { stripVTControlCharacters } from 'node:util';
import type { Adapter } from './adapters/adapter.ts';
import type { Verdict } from './progress.ts';
import { type Ending, failed } from './turn.ts';

export const MAX_CAUSE_CHARACTERS = 1000;
const SIGNED_OUT = /not logged in|\b401\b|unauthori[sz]ed|failed to authenticate|api key/i;
const SESSION_GONE = /no conversation found|no rollout found|error resuming session|session not found/i;

export interface Exit {
  /** The exit code, or the signal that ended it. */
  exit: number | string;
  /** What its last result said, if it printed one. */
  verdict: Verdict | undefined;
  stderrEnd: string;
  /** It has said or done something, so its session was there, whatever its error mentions. */
  hasBegun: boolean;
}

/** Done takes both a result and exit code 0: agents give either one alone when they fail. */
export function explainExit(
  { label, signIn, signedOutCodes }: Adapter,
  { exit, verdict, stderrEnd, hasBegun }: Exit,
): Ending {
  if (verdict?.ok && exit === 0) return { status: 'done' };
  const reported = verdict?.ok === false && verdict.error.slice(0, MAX_CAUSE_CHARACTERS);
  const cause = stripVTControlCharacters(reported || `It ended (${exit}) without finishing.\n${stderrEnd}`).trim();
  if (!hasBegun && SESSION_GONE.test(cause))
    return failed('noSession', `${label} no longer has the session to resume.`);
  if (SIGNED_OUT.test(cause) || signedOutCodes?.includes(Number(exit))) {
    return failed('signedOut', `${label} is not signed in: ${cause}\nRun \`${signIn}\` in a terminal.`);
  }
  return failed('agent', `${label} failed: ${cause}`);
}
