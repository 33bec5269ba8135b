import type { LogFacts } from './services.ts';

/** Where an error came from, without its message, which may quote a user's text. */
export function factsOf(thrown: unknown): LogFacts {
  if (!(thrown instanceof Error)) return { kind: typeof thrown };
  const frames = thrown.stack?.replace(thrown.message, '').match(/[\w.-]+\.js:\d+/g);
  return { kind: thrown.name, code: (thrown as NodeJS.ErrnoException).code, at: frames?.slice(0, 4).join(' ') };
}
