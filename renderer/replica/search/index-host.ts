import { wrap } from 'comlink';
import { eraseIndex } from './index-files.ts';
import type { RemoteIndex } from './index-worker.ts';

/** Where the search index runs. */
export interface IndexHost {
  /** It runs until `end` aborts, and aborts it if it fails. */
  start(end: AbortController): RemoteIndex;
  erase(): Promise<void>;
}

export function workerIndexHost(name: string): IndexHost {
  return {
    start(end) {
      const worker = new Worker(new URL('./index-worker.ts', import.meta.url), { type: 'module', name });
      worker.addEventListener('error', () => end.abort(new Error('The search index could not start.')));
      end.signal.addEventListener('abort', () => worker.terminate());
      return wrap<RemoteIndex>(worker);
    },
    erase: () => eraseIndex(name),
  };
}
