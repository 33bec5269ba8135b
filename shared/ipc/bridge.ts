export const CHANNELS = { call: 'call', event: 'event', state: 'state', snapshot: 'snapshot', port: 'port' } as const;

/** All that the preload script gives the page. The table's types are put on it in the renderer. */
export interface Bridge {
  call(name: string, input: unknown): Promise<{ value: unknown } | { error: string }>;
  snapshot(): Promise<unknown>;
  listen(channel: 'event' | 'state', listener: (name: string, payload: unknown) => void): void;
  /** Collects the garbage of the page and its workers, and empties Chromium's caches for it. */
  releaseMemory(): void;
  /** Where a dropped or picked file is on disk; empty for a pasted one. */
  pathOf(file: File): string;
}
