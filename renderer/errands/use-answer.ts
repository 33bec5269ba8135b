import { useEffect, useState } from 'react';
import type { CallResult } from '#shared/http/call.ts';

type Ask<Value> = (signal: AbortSignal) => Promise<CallResult<Value>>;

/** Asks a server whenever `ask`, which must be memoised, changes. `undefined` while that answer is awaited. */
export function useAnswer<Value>(ask: Ask<Value>): CallResult<Value> | undefined {
  const [last, setLast] = useState<{ ask: Ask<Value>; answer: CallResult<Value> }>();
  useEffect(() => {
    const wanted = new AbortController();
    void ask(wanted.signal).then((answer) => wanted.signal.aborted || setLast({ ask, answer }));
    return () => wanted.abort();
  }, [ask]);
  return last?.ask === ask ? last.answer : undefined;
}
