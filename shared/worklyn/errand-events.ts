import type { z } from 'zod';
import type { CallResult } from '../http/call.ts';
import { readEventStream, type StreamOptions } from '../http/event-stream.ts';
import { type Query, route, type Transport } from '../http/transport.ts';
import { parseJson } from '../parse-json.ts';
import { type RunEvent, runEventSchema, type WorkEvent, workEventSchema } from './errand.ts';

export type FollowOptions<Event> = Pick<StreamOptions, 'signal' | 'idleMs' | 'onOpen'> & {
  onEvent(event: Event): void;
  /** Called for an event that is malformed, over the limit, or of a kind that this client does not know. */
  onSetAside?(): void;
};

/** The data's `type` decides, since the contract does not say whether these events also carry a name. */
function followTyped<Event>(
  transport: Transport,
  stream: { path: string; query?: Query; names: string[]; schema: z.ZodType<Event> },
  options: FollowOptions<Event>,
): Promise<CallResult<void>> {
  return readEventStream(transport, stream.path, {
    ...options,
    query: stream.query,
    names: stream.names,
    // The server sends it again on every connection, ahead of what waits behind it.
    onOversized: () => options.onSetAside?.(),
    onEvent({ data }) {
      const event = parseJson(data, stream.schema);
      if (event) options.onEvent(event);
      else options.onSetAside?.();
    },
  });
}

/** Reads one connection of the work held for a computer. */
export function followWork(
  transport: Transport,
  device: string,
  options: FollowOptions<WorkEvent>,
): Promise<CallResult<void>> {
  const names = ['run', 'stop', 'browse', 'make'];
  return followTyped(transport, { path: route`/errand/work/${device}`, names, schema: workEventSchema }, options);
}

/** Reads one connection of a run's events. `from` is the first output line to send. */
export function followErrand(
  transport: Transport,
  id: string,
  options: FollowOptions<RunEvent> & { from?: number },
): Promise<CallResult<void>> {
  const names = ['output', 'reply', 'done'];
  const query = { from: options.from };
  return followTyped(transport, { path: route`/errand/${id}`, query, names, schema: runEventSchema }, options);
}
