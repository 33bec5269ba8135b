/** Waits until no worker has the index open. */
export async function eraseIndex(name: string): Promise<void> {
  await navigator.locks.request(name, async () => {
    const root = await navigator.storage.getDirectory();
    if ((await Array.fromAsync(root.keys())).includes(name)) await root.removeEntry(name, { recursive: true });
  });
}
