import { wrap } from 'comlink';
import { eraseIndex } from './index-files.ts';
import type { RemoteIndex } from './index-worker.ts';

/** Where the search index runs. */
export interface IndexHost {
  start(until: AbortSignal): RemoteIndex;
  erase(): Promise<void>;
}

export function workerIndexHost(name: string): IndexHost {
  return {
    start(until) {
      const worker = new Worker(new URL('./index-worker.ts', import.meta.url), { type: 'module', name });
      until.addEventListener('abort', () => worker.terminate());
      return wrap<RemoteIndex>(worker);
    },
    erase: () => eraseIndex(name),
  };
}
