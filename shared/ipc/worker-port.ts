import type { ReplicaReader } from '../worklyn/replica-reader.ts';
import type { Bridge } from './bridge.ts';

// A replica's worker has a port of its own to the main process, so neither waits for the thread that draws the screen.

/** What the main process serves on the port: the same methods as to the page, and the events that are asked for. */
export interface MainEnd {
  call: Bridge['call'];
  subscribe(event: string): void;
}

/** What the worker serves on it. */
export interface WorkerEnd extends ReplicaReader {
  deliver(event: string, payload: unknown): void;
  /** A retry is worth it now. */
  reconnect(): Promise<void>;
  /** Waits for a sync that is under way, then sends every atom to `replica.exportLines`. */
  exportAtoms(exportId: string): Promise<void>;
}
