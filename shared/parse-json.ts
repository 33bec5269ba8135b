import { z } from 'zod';

type Holder = Record<PropertyKey, unknown> | null | undefined;

function dropNullAt(value: unknown, path: PropertyKey[]): boolean {
  const holder = path.slice(0, -1).reduce((inner: Holder, key) => inner?.[key] as Holder, value as Holder);
  const key = path.at(-1);
  return key !== undefined && holder?.[key] === null && delete holder[key];
}

/** Checks parsed JSON. A null where the schema allows none is taken as absent, and is deleted from `value`. */
export function checkJson<Value>(value: unknown, schema: z.ZodType<Value>): z.ZodSafeParseResult<Value> {
  const result = schema.safeParse(value);
  const dropped = result.error?.issues.filter(({ path }) => dropNullAt(value, path)) ?? [];
  return dropped.length > 0 ? checkJson(value, schema) : result;
}

/** A list that leaves out each entry which does not fit, so that one odd entry never costs the others. */
export function fittingEntries<Entry>(schema: z.ZodType<Entry>): z.ZodType<Entry[]> {
  return z.array(z.unknown()).transform((entries) => entries.flatMap((entry) => checkJson(entry, schema).data ?? []));
}

/** Gives `undefined` for text that is not JSON or does not fit, so that one bad line never stops a stream. */
export function parseJson<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return checkJson(JSON.parse(text), schema).data;
  } catch {
    return undefined;
  }
}
