import type { Bridge } from './bridge.ts';
import type { Events, MethodInput, MethodName, MethodOutput } from './table.ts';

/** The page's side of the table. A replica's worker has a port in its place. */
export const bridge = (): Bridge => (globalThis as unknown as { companion: Bridge }).companion;

type Arguments<Name extends MethodName> =
  undefined extends MethodInput<Name> ? [MethodInput<Name>?] : [MethodInput<Name>];

export type Call = <Name extends MethodName>(name: Name, ...input: Arguments<Name>) => Promise<MethodOutput<Name>>;

/** Puts the table's types on a way to the main process. */
export function callThrough(send: Bridge['call']): Call {
  return async (name, ...[input]) => {
    const answer = await send(name, input);
    if ('error' in answer) throw new Error(answer.error);
    return answer.value as never;
  };
}

export const call: Call = callThrough((name, input) => bridge().call(name, input));

let listeners: Set<(name: string, payload: unknown) => void> | undefined;

export function onEvent<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void {
  if (!listeners) {
    const all = new Set<(name: string, payload: unknown) => void>();
    bridge().listen('event', (sent, payload) => {
      for (const each of [...all]) each(sent, payload);
    });
    listeners = all;
  }
  const filtered = (sent: string, payload: unknown): void => {
    if (sent === name) listener(payload as Events[Name]);
  };
  listeners.add(filtered);
  return () => void listeners?.delete(filtered);
}
