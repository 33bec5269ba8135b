import type { AgentLimits } from './limits.ts';

export interface Watchdog {
  heard(): void;
  /** Rests while a person is being asked. */
  restDuring<Value>(question: Promise<Value>): Promise<Value>;
  stop(): void;
}

function inWords(ms: number): string {
  return ms < 120_000 ? `${ms / 1000} seconds` : `${Math.round(ms / 60_000)} minutes`;
}

/** Calls `onExpiry` with what the agent did. */
export function startWatchdog({ turnMs, silenceMs }: AgentLimits, onExpiry: (reason: string) => void): Watchdog {
  let silence: NodeJS.Timeout | undefined;
  let overall: NodeJS.Timeout | undefined;
  let rests = 1;

  function wake(): void {
    if (--rests > 0) return;
    silence = setTimeout(onExpiry, silenceMs, `printed nothing for ${inWords(silenceMs)}`);
    overall = setTimeout(onExpiry, turnMs, `reached the time limit of ${inWords(turnMs)}`);
  }

  function rest(): void {
    rests++;
    clearTimeout(silence);
    clearTimeout(overall);
    silence = undefined;
  }

  wake();
  return {
    heard: () => silence?.refresh(),
    restDuring(question) {
      rest();
      return question.finally(wake);
    },
    stop: rest,
  };
}
