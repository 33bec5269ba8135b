import { existsSync, readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import { z } from 'zod';
import { createStore, type StoreApi } from 'zustand/vanilla';
import { messageOf } from '#shared/result.ts';

export interface JsonFile<Value> extends Pick<StoreApi<Value>, 'getState' | 'subscribe'> {
  /** Writes first, so a change that the disk refuses throws and is never shown as made. */
  update(change: Partial<Value>): void;
}

/** Nothing is ever written over such a file: it may hold limits or sign-ins that defaults would silently drop. */
export class UnreadableFileError extends Error {
  readonly file: string;

  constructor(file: string, cause: string) {
    super(`${file} cannot be read: ${cause}`);
    this.file = file;
  }
}

function read<Value>(file: string, version: number, schema: z.ZodType<Value>): Value {
  try {
    const stored = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    if (stored?.version > version) throw new Error('it was written by a newer Worklyn Companion.');
    return schema.parse(stored);
  } catch (thrown) {
    throw new UnreadableFileError(file, thrown instanceof z.ZodError ? z.prettifyError(thrown) : messageOf(thrown));
  }
}

/** A small, private, versioned settings file that can be watched like a store. */
export function openJsonFile<Value extends object>(
  file: string,
  format: { version: number; schema: z.ZodType<Value>; initial: NoInfer<Value> },
): JsonFile<Value> {
  const { version, schema, initial } = format;
  const { getState, setState, subscribe } = createStore<Value>(() =>
    existsSync(file) ? read(file, version, schema) : initial,
  );
  return {
    getState,
    subscribe,
    update(change) {
      const next = { ...getState(), ...change };
      writeFileSync(file, `${JSON.stringify({ version, ...next }, null, 2)}\n`, { mode: 0o600 });
      setState(next, true);
    },
  };
}
