import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '#shared/result.ts';

/** Runs `load` again whenever one of `inputs` changes, and keeps the last value on screen meanwhile. */
export function useLoaded<Value>(load: () => Promise<Value>, inputs: unknown[]): { value?: Value; error?: string } {
  const [state, setState] = useState<{ value?: Value; error?: string }>({});
  const start = useEffectEvent(load);
  useEffect(() => {
    let isCurrent = true;
    start().then(
      (value) => isCurrent && setState({ value }),
      (thrown) => isCurrent && setState({ error: messageOf(thrown) }),
    );
    return () => {
      isCurrent = false;
    };
  }, inputs);
  return state;
}
