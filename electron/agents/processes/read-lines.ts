import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';

const NEWLINE = 0x0a;

export class LineTooLongError extends Error {}

/** Reads to the end, or throws at a line of more than `maxBytes`. The writer waits while lines are handled. */
export async function readLines(
  source: AsyncIterable<Buffer>,
  maxBytes: number,
  onLine: (line: string) => void,
): Promise<void> {
  let pieces: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      bytes += end - start;
      if (bytes > maxBytes) throw new LineTooLongError(`printed a line of more than ${maxBytes / 2 ** 20} MB`);
      pieces.push(chunk.subarray(start, end));
      start = end + 1;
      if (newline === -1) break;
      onLine(Buffer.concat(pieces).toString());
      [pieces, bytes] = [[], 0];
    }
    // Timers, the heartbeat among them, get their turn even when output never pauses.
    await nextTurnOfLoop();
  }
  if (bytes > 0) onLine(Buffer.concat(pieces).toString());
}
