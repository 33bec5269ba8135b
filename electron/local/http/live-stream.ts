import type { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';

export interface LiveSource {
  /** `topic` on `events` says that there may be more to read. */
  events: EventEmitter;
  topic: string;
  /** What has not been sent yet, and when to read again. */
  read(): { text: string; again: 'now' | 'later' | 'never' };
  /** Sent once caught up, and then every `beatMs`. A comment line when left out. */
  beat?(): string;
  beatMs: number;
}

/** `json` must be on one line, as `JSON.stringify` writes it. */
export function formatEvent(name: string, json: string, id?: number): string {
  return `event: ${name}\n${id === undefined ? '' : `id: ${id}\n`}data: ${json}\n\n`;
}

/** Reads from the source only as fast as the client takes it, so that a slow reader holds no queue. */
export function liveStream(context: Context, source: LiveSource): Response {
  const { events, topic, read, beat = () => ':\n\n', beatMs } = source;
  return streamSSE(context, async (stream) => {
    let woken = Promise.withResolvers<void>();
    let isBeatDue = true;
    const wake = (): void => woken.resolve();
    const timer = setInterval(() => {
      isBeatDue = true;
      wake();
    }, beatMs);
    events.on(topic, wake);
    stream.onAbort(wake);
    try {
      while (!stream.aborted && !context.req.raw.signal.aborted) {
        woken = Promise.withResolvers();
        const { text, again } = read();
        const sent = isBeatDue && again === 'later' ? text + beat() : text;
        if (again === 'later') isBeatDue = false;
        if (sent) await stream.write(sent);
        if (again === 'never') return;
        await (again === 'now' ? setImmediate() : woken.promise);
      }
    } finally {
      clearInterval(timer);
      events.off(topic, wake);
    }
  });
}
