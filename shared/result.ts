/** Expected failures are values, since an error keeps only its message across IPC. Bugs are thrown. */
export type Result<Value = undefined, Fault extends Failure = Failure> = { ok: true; value: Value } | Fault;

/** `error` names the cause, in words fit to show. */
export type Failure<Code extends string = string> = { ok: false; code: Code; error: string };

export function success(): { ok: true; value: undefined };
export function success<Value>(value: Value): { ok: true; value: Value };
export function success<Value>(value?: Value): { ok: true; value: Value | undefined } {
  return { ok: true, value };
}

export function failure<Code extends string>(code: Code, error: string): Failure<Code> {
  return { ok: false, code, error };
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
