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

/** Calls `onExpiry` with the end of a sentence about the agent. */
export function startWatchdog({ turnMs, silenceMs }: AgentLimits, onExpiry: (reason: string) => void): Watchdog {
  let silence: NodeJS.Timeout | undefined;
  let overall: NodeJS.Timeout | undefined;
  let rests = 1;

  function wake(): void {
    if (--rests > 0) return;
    silence = setTimeout(onExpiry, silenceMs, `printed nothing for ${inWords(silenceMs)}, so it was ended.`);
    overall = setTimeout(onExpiry, turnMs, `reached the time limit of ${inWords(turnMs)}, so it was ended.`);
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
