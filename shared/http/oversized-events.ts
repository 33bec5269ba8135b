/** The name under which an event past the limit arrives, with only its beginning. */
export const OVERSIZED_EVENT = 'companion-oversized';

const [LF, CR] = [10, 13];
/** The colon ends a line that was cut anywhere, and an event's last `event:` line is the one that counts. */
const ENDING = new TextEncoder().encode(`:\nevent: ${OVERSIZED_EVENT}\ndata:\n\n`);

/** Ends each event at the limit and drops its rest. EventSource's own limit would close the whole stream. */
export function cutOversizedEvents(limitBytes: number): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  let previous: number | undefined;
  return new TransformStream({
    transform(chunk, controller) {
      let from = 0;
      for (let at = 0; at < chunk.length; at++) {
        if (size++ === limitBytes) {
          controller.enqueue(chunk.subarray(from, at));
          controller.enqueue(ENDING);
        }
        if (size > limitBytes) from = at + 1;
        const byte = chunk[at];
        const isBlankLine = previous === LF ? byte === LF || byte === CR : previous === CR && byte === CR;
        if (isBlankLine) size = 0;
        previous = byte;
      }
      controller.enqueue(chunk.subarray(from));
    },
  });
}
