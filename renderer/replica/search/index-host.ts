import { wrap } from 'comlink';
import { eraseIndex } from './erase-index.ts';
import type { RemoteIndex } from './index-worker.ts';

/** Where the search index runs. */
export interface IndexHost {
  start(): { index: RemoteIndex; stop(): void };
  erase(): Promise<void>;
}

export function workerIndexHost(name: string): IndexHost {
  return {
    start() {
      const worker = new Worker(new URL('./index-worker.ts', import.meta.url), { type: 'module', name });
      return { index: wrap<RemoteIndex>(worker), stop: () => worker.terminate() };
    },
    erase: () => eraseIndex(name),
  };
}
