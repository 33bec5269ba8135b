import { call } from '#shared/ipc/client.ts';

const savers = new Set<() => Promise<unknown>>();

/** The app waits a few seconds for `save` before it quits. Gives a function that withdraws it. */
export function beforeQuit(save: () => Promise<unknown>): () => void {
  savers.add(save);
  return () => void savers.delete(save);
}

export async function saveBeforeQuit(): Promise<void> {
  await Promise.allSettled([...savers].map((save) => save()));
  await call('app.readyToQuit');
}
