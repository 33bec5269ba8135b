import { END_OF_STREAM, type Frame, NO_ACTIVE_RUN } from '#shared/irene/wire.ts';
import type { RunningTurn } from './turns.ts';

const KEEP_ALIVE_MS = 15_000;
const HEADERS = { 'content-type': 'text/event-stream', 'cache-control': 'no-store' };
const LAST_LINE = `data: ${END_OF_STREAM}\n\n`;

const lineOf = (frame: Frame): string => `data: ${JSON.stringify(frame)}\n\n`;

export function noActiveRun(): Response {
  return new Response(lineOf({ type: 'done', data: { reattach: NO_ACTIVE_RUN } }) + LAST_LINE, { headers: HEADERS });
}

/** The turn's events from now on, after the pauses that still wait. Closing the stream leaves the turn running. */
export function streamTurn({ live, ended }: RunningTurn): Response {
  let leave: () => boolean;
  const lines = new ReadableStream<Uint8Array>({
    start(controller) {
      const write = (text: string): void => controller.enqueue(Buffer.from(text));
      const send = (frame: Frame): void => write(lineOf(frame));
      const keepAlive = setInterval(write, KEEP_ALIVE_MS, ':\n\n');
      leave = () => {
        clearInterval(keepAlive);
        return live.listeners.delete(send);
      };
      send({ type: 'session', data: { session_id: live.sessionId } });
      for (const { state } of live.pauses.values()) send({ type: 'paused', data: state });
      live.listeners.add(send);
      void ended.then(() => {
        const wasListening = leave();
        if (!wasListening) return;
        write(LAST_LINE);
        controller.close();
      });
    },
    cancel: () => void leave(),
  });
  return new Response(lines, { headers: HEADERS });
}
