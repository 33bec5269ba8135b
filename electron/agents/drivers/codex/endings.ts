import { z } from 'zod';
import type { FailureCode } from '../../turn.ts';
import type { Verdict } from '../driver.ts';

export const turnSchema = z.object({
  id: z.string(),
  status: z.string(),
  error: z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() }).nullish(),
});

const windowSchema = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();
export const rateLimitsSchema = z.object({ rateLimits: z.object({ primary: windowSchema, secondary: windowSchema }) });

/** Tried on Codex's own name for the error together with its message, which alone tells of some. */
const CAUSES: [RegExp, FailureCode][] = [
  [/^"(usageLimit|rateLimit|\w+SpendLimit|sessionBudget)Exceeded"|"httpStatusCode":429/, 'usageLimit'],
  [/^"(cyberPolicy|bioPolicy|misalignmentPolicyViolation)"|content_filter/, 'refusal'],
  [/max_output_tokens/, 'cutOff'],
  [/^"unauthorized"/, 'signedOut'],
];

/** When the last of the limits that are used up ends, in milliseconds since 1970. */
export function resetOf({ rateLimits: { primary, secondary } }: z.infer<typeof rateLimitsSchema>): number | undefined {
  const resets = [primary, secondary].flatMap((limit) =>
    limit?.resetsAt && limit.usedPercent >= 100 ? [limit.resetsAt] : [],
  );
  return resets.length > 0 ? Math.max(...resets) * 1000 : undefined;
}

export function verdictOf({ status, error }: z.infer<typeof turnSchema>, resetsAt: number | undefined): Verdict {
  if (status === 'completed') return { ok: true };
  if (!error) return { ok: false, code: 'agent', error: `Its turn was ${status}.` };
  const cause = `${JSON.stringify(error.codexErrorInfo)} ${error.message}`;
  return { ok: false, error: error.message, code: CAUSES.find(([pattern]) => pattern.test(cause))?.[1], resetsAt };
}
