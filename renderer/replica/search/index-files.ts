import pRetry from 'p-retry';

/** The files of a worker that was ended are released a moment after its lock. */
export function whenReleased<Value>(useFiles: () => Promise<Value>): Promise<Value> {
  const shouldRetry = ({ error }: { error: Error }): boolean => error.name === 'NoModificationAllowedError';
  return pRetry(useFiles, { shouldRetry, minTimeout: 20, retries: 8 });
}

/** Waits until no worker has the index open. */
export async function eraseIndex(name: string): Promise<void> {
  await navigator.locks.request(name, async () => {
    const root = await navigator.storage.getDirectory();
    if ((await Array.fromAsync(root.keys())).includes(name))
      await whenReleased(() => root.removeEntry(name, { recursive: true }));
  });
}
