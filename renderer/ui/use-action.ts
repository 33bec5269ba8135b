import { useRef, useState } from 'react';
import { type Failure, failure, messageOf, type Result } from '#shared/result.ts';

export interface Action<Arguments extends unknown[]> {
  run(...args: Arguments): Promise<void>;
  busy: boolean;
  failed: Failure | undefined;
}

/** Runs `work` one at a time, and keeps why it last failed, whether it threw or gave a `Failure`. */
export function useAction<Arguments extends unknown[]>(
  work: (...args: Arguments) => Promise<unknown>,
): Action<Arguments> {
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; failed: Failure | undefined }>({
    busy: false,
    failed: undefined,
  });

  async function run(...args: Arguments): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, failed: undefined });
    const outcome = (await work(...args).catch((thrown) => failure('failed', messageOf(thrown)))) as Result | undefined;
    running.current = false;
    setState({ busy: false, failed: outcome?.ok === false ? outcome : undefined });
  }

  return { ...state, run };
}
