import type { Result } from '#shared/result.ts';

/** What a command prints, and whether it then exits with 0. */
export type Outcome = Result<string>;

/** Prints an outcome, and gives the exit code that goes with it. */
export function print(outcome: Outcome): number {
  const text = outcome.ok ? outcome.value : outcome.error;
  const isReport = outcome.ok || outcome.code === 'unhealthy';
  if (text) (isReport ? console.log : console.error)(text);
  return outcome.ok ? 0 : 1;
}
