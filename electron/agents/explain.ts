import { stripVTControlCharacters } from 'node:util';
import type { Driver, Verdict } from './drivers/driver.ts';
import { type Ending, type FailureCode, failed } from './turn.ts';
import type { TrackedReport } from './turn-report.ts';

export const MAX_CAUSE_CHARACTERS = 1000;
const SIGNED_OUT = /not logged in|\b401\b|unauthori[sz]ed|failed to authenticate|api key/i;
const SESSION_GONE = /no conversation found|no rollout found|error resuming session|session not found/i;

/** The agent's process ended in the middle of a turn. */
export function verdictOfExit({ signedOutCodes }: Driver, exit: number | string, stderrEnd: string): Verdict {
  const code = signedOutCodes?.includes(Number(exit)) ? 'signedOut' : undefined;
  return { ok: false, code, error: `It ended (${exit}) without finishing.\n${stderrEnd}` };
}

function codeOf(cause: string, hasBegun: boolean): FailureCode {
  // An agent that has said or done something had its session, whatever its error mentions.
  if (!hasBegun && SESSION_GONE.test(cause)) return 'noSession';
  return SIGNED_OUT.test(cause) ? 'signedOut' : 'agent';
}

function resetNotice(resetsAt: number | undefined): string {
  if (resetsAt === undefined) return '';
  const format = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short' } as const;
  return ` It resets at ${new Date(resetsAt).toLocaleString('en', format)}.`;
}

/** Says how a turn ended, in words for the user. */
export function explain({ label, signIn }: Driver, verdict: Verdict, { hasBegun, hasAnswered }: TrackedReport): Ending {
  if (verdict.ok && hasAnswered) return { status: 'done' };
  if (verdict.ok)
    return failed('noAnswer', `${label} ended its turn without an answer, so the work may be unfinished.`);
  const cause = stripVTControlCharacters(verdict.error.slice(0, MAX_CAUSE_CHARACTERS)).trim();
  const code = verdict.code ?? codeOf(cause, hasBegun);
  const wording: Partial<Record<FailureCode, string>> = {
    noSession: `${label} no longer has the session to resume.`,
    signedOut: `${label} is not signed in: ${cause}\nRun \`${signIn}\` in a terminal.`,
    usageLimit: `${label} has reached its usage limit.${resetNotice(verdict.resetsAt)}\n${cause}`,
    refusal: `${label}'s model refused to go on.\n${cause}`,
    cutOff: `${label}'s answer was cut off at the model's output limit.\n${cause}`,
    limit: `${label} ${cause}, so it was ended.`,
  };
  return failed(code, (wording[code] ?? `${label} failed: ${cause}`).trim());
}
