import type { z } from 'zod';

export interface Method<Input extends z.ZodType, Output> {
  input: Input;
  /** Never set: it only carries the type. */
  output?: [Output];
}

/** Declares a method that the renderer may call: `method(z.string()).returns<Result>()`. */
export function method<Input extends z.ZodType>(input: Input): { returns<Output = void>(): Method<Input, Output> } {
  return { returns: () => ({ input }) };
}
