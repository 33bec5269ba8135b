import { existsSync, readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import { attempt, mapValues } from 'es-toolkit';
import { z } from 'zod';
import { createStore, type StoreApi } from 'zustand/vanilla';
import { messageOf } from '#shared/result.ts';
import { copyAside, writeReport } from './set-aside.ts';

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

interface Format<Value> {
  version: number;
  schema: z.ZodType<Value>;
  initial: NoInfer<Value>;
  /** For lists of records that hold no setting: a damaged file is set aside, and its readable entries are kept. */
  salvages?: boolean;
}

function write(file: string, version: number, value: object): void {
  writeFileSync(file, `${JSON.stringify({ version, ...value }, null, 2)}\n`, { mode: 0o600 });
}

function salvage<Value extends object>(
  file: string,
  stored: unknown,
  { version, schema, initial }: Format<Value>,
): Value {
  const lists = mapValues(initial, (empty, key) => {
    const entries = Object(stored)[key];
    return Array.isArray(entries)
      ? entries.filter((entry) => schema.safeParse({ ...initial, [key]: [entry] }).success)
      : empty;
  });
  const value = schema.parse(lists);
  writeReport(copyAside(file), 'was damaged. What could be read is in use again, and the rest was set aside.');
  write(file, version, value);
  return value;
}

function read<Value extends object>(file: string, format: Format<Value>): Value {
  try {
    const text = new TextDecoder().decode(readFileSync(file));
    const stored = format.salvages ? attempt(() => JSON.parse(text))[1] : JSON.parse(text);
    if (stored?.version > format.version) throw new Error('it was written by a newer Worklyn Companion.');
    return format.salvages
      ? (format.schema.safeParse(stored).data ?? salvage(file, stored, format))
      : format.schema.parse(stored);
  } catch (thrown) {
    throw new UnreadableFileError(file, thrown instanceof z.ZodError ? z.prettifyError(thrown) : messageOf(thrown));
  }
}

/** A small, private, versioned settings file that can be watched like a store. */
export function openJsonFile<Value extends object>(file: string, format: Format<Value>): JsonFile<Value> {
  const { getState, setState, subscribe } = createStore<Value>(() =>
    existsSync(file) ? read(file, format) : format.initial,
  );
  return {
    getState,
    subscribe,
    update(change) {
      const next = { ...getState(), ...change };
      write(file, format.version, next);
      setState(next, true);
    },
  };
}
