import { isNil } from 'es-toolkit';
import { z } from 'zod';
import { type CallResult, callJson } from '../http/call.ts';
import { readEventStream, type StreamOptions } from '../http/event-stream.ts';
import type { Transport } from '../http/transport.ts';
import { checkJson, parseJson } from '../parse-json.ts';
import { success } from '../result.ts';
import { type Atom, atomSchema, isAtom } from './atom.ts';
import type { Patch } from './patch.ts';

const cursorSchema = z.int().nonnegative();

/** Holds `atom` (as it is now) or `gone` (the root of what can no longer be read). */
export interface Change {
  cursor: number;
  atom?: Atom;
  gone?: string;
}

function isChange(value: unknown): value is Change {
  const { cursor, atom, gone } = (value ?? {}) as Record<string, unknown>;
  return Number.isSafeInteger(cursor) && (isNil(atom) ? typeof gone === 'string' : isAtom(atom));
}

const pullSchema = z
  .object({
    changes: z.custom<unknown[]>(Array.isArray),
    cursor: cursorSchema,
    more: z.boolean(),
    reload: z.boolean().default(false),
  })
  .transform((pull) => {
    const changes = pull.changes.filter(isChange);
    const malformed = changes.length === pull.changes.length ? [] : pull.changes.filter((entry) => !isChange(entry));
    return { ...pull, changes, malformed };
  });
/** `malformed` holds the entries that are not changes; `cursor` is past them too. */
export type Pull = z.infer<typeof pullSchema>;

export function pullChanges(transport: Transport, since: number, signal?: AbortSignal): Promise<CallResult<Pull>> {
  return callJson(transport, '/sync', pullSchema, { query: { since }, signal });
}

/** The contract's only way to the head is a cursor past it, which is answered `reload`. */
export async function readHead(transport: Transport, signal?: AbortSignal): Promise<CallResult<number>> {
  const pull = await pullChanges(transport, Number.MAX_SAFE_INTEGER, signal);
  return pull.ok ? success(pull.value.cursor) : pull;
}

export type FeedEvent =
  | { type: 'change'; change: Change }
  | { type: 'head'; head: number }
  | { type: 'reload' }
  /** `cursor` is the event's id, where it had a usable one. */
  | { type: 'malformed'; data: string; cursor: number | undefined };

const changeSchema = z.custom<Change>(isChange);
const headSchema = z.object({ head: cursorSchema });

/** Reads one connection of the feed. */
export function followChanges(
  transport: Transport,
  since: number,
  options: Pick<StreamOptions, 'signal' | 'idleMs' | 'onOpen'> & { onEvent(event: FeedEvent): void },
): Promise<CallResult<void>> {
  return readEventStream(transport, '/sync', {
    ...options,
    query: { since },
    names: ['change', 'head', 'reload'],
    onEvent({ name, data, id }) {
      if (name === 'reload') options.onEvent({ type: 'reload' });
      if (name === 'head') {
        const head = parseJson(data, headSchema)?.head;
        options.onEvent(head === undefined ? { type: 'malformed', data, cursor: undefined } : { type: 'head', head });
      }
      if (name === 'change') {
        const change = parseJson(data, changeSchema);
        const cursor = /^\d{1,15}$/.test(id) ? Number(id) : undefined;
        options.onEvent(change ? { type: 'change', change } : { type: 'malformed', data, cursor });
      }
    },
  });
}

const pushAnswerSchema = z.discriminatedUnion('status', [
  z.object({ opId: z.string(), status: z.literal('applied'), atom: atomSchema, cursor: cursorSchema }),
  z.object({ opId: z.string(), status: z.literal('renamed'), was: z.string(), atom: atomSchema }),
  z.object({
    opId: z.string(),
    status: z.literal('refused'),
    code: z.string().default('refused'),
    message: z.string().default('The server refused it, and gave no reason.'),
  }),
]);
export type PushAnswer = z.infer<typeof pushAnswerSchema>;

export interface PushRequest {
  patches: Patch[];
  from?: 'user' | 'automation';
  device?: string;
}

const appliedSchema = z.object({ status: z.literal('applied'), cursor: cursorSchema });

/** An odd answer concerns only its own patch. */
function readAnswer(entry: unknown, { opId, id, type }: Patch): PushAnswer {
  const answer = checkJson(entry, pushAnswerSchema).data;
  if (answer) return answer;
  const applied = appliedSchema.safeParse(entry).data;
  const now = new Date().toISOString();
  // With no more of the atom than the contract answers to a writer who cannot read it.
  if (applied) return { ...applied, opId, atom: { id, type, created: now, updated: now } };
  // Nothing is known of this patch, so it is sent again under the same `opId`, as after `busy`.
  return { opId, status: 'refused', code: 'busy', message: 'The server’s answer cannot be read.' };
}

/** On success there is exactly one answer for each patch, in order. */
export function pushPatches(
  transport: Transport,
  push: PushRequest,
  signal?: AbortSignal,
): Promise<CallResult<PushAnswer[]>> {
  const schema = z
    .array(z.unknown())
    .length(push.patches.length)
    .transform((entries) => push.patches.map((patch, at) => readAnswer(entries[at], patch)))
    .refine((answers) => answers.every(({ opId }, at) => opId === push.patches[at]?.opId), 'Answers to other patches');
  return callJson(transport, '/sync', schema, { method: 'POST', json: push, signal });
}
