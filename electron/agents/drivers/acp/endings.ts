import type { StopReason } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { messageOf } from '#shared/result.ts';
import type { Verdict } from '../driver.ts';

/** The protocol's own code, and the HTTP status that Gemini CLI and its forks pass on as one. */
const SIGN_IN_CODES = [-32000, 401];
const USAGE_LIMIT = /\b429\b|rate.?limit|usage limit|too many requests|quota/i;

const errorSchema = z
  .object({ code: z.number(), data: z.object({ details: z.string() }).optional().catch(undefined) })
  .catch({ code: 0 });

const STOPS: Record<StopReason, Verdict> = {
  end_turn: { ok: true },
  max_tokens: { ok: false, code: 'cutOff', error: '' },
  refusal: { ok: false, code: 'refusal', error: '' },
  max_turn_requests: { ok: false, error: 'Loop detected, or it reached its limit of steps in one turn.' },
  cancelled: { ok: false, error: 'It cancelled the turn.' },
};

export function verdictOfStop(reason: StopReason): Verdict {
  return Object.hasOwn(STOPS, reason) ? STOPS[reason] : { ok: false, error: `It stopped with "${reason}".` };
}

export function isAboutSignIn(thrown: unknown): boolean {
  return SIGN_IN_CODES.includes(errorSchema.parse(thrown).code);
}

export function describeError(thrown: unknown): string {
  const cause = errorSchema.parse(thrown).data?.details ?? messageOf(thrown);
  return isAboutSignIn(thrown) ? `Failed to authenticate. ${cause}` : cause;
}

export function verdictOfError(thrown: unknown): Verdict {
  const error = describeError(thrown);
  const isLimit = errorSchema.parse(thrown).code === 429 || USAGE_LIMIT.test(error);
  return { ok: false, error, code: isLimit ? 'usageLimit' : undefined };
}
