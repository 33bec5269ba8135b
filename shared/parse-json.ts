import type { z } from 'zod';

/** Gives `undefined` for text that is not JSON or does not fit, so that one bad line never stops a stream. */
export function parseJson<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
