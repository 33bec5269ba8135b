import { delay } from 'es-toolkit';

const SLICE_MS = 10;
const STEPS_BETWEEN_CLOCK_READS = 2048;

/** A loop over a million rows that lets lists be answered meanwhile. The rows must not move: hold the store's lock. */
export async function inSlices(count: number, visit: (index: number) => void): Promise<void> {
  let pauseAt = performance.now() + SLICE_MS;
  for (let from = 0; from < count; from += STEPS_BETWEEN_CLOCK_READS) {
    const end = Math.min(count, from + STEPS_BETWEEN_CLOCK_READS);
    for (let index = from; index < end; index++) visit(index);
    if (performance.now() < pauseAt) continue;
    await delay(0);
    pauseAt = performance.now() + SLICE_MS;
  }
}
