import { call } from '#shared/ipc/client.ts';

const savers = new Set<() => Promise<unknown>>();

/**
 * The app waits a few seconds for `save` before it quits, and asks the user first if that resolves to `false`.
 * Gives a function that withdraws it.
 */
export function beforeQuit(save: () => Promise<unknown>): () => void {
  savers.add(save);
  return () => void savers.delete(save);
}

export async function saveBeforeQuit(): Promise<void> {
  const results = await Promise.allSettled([...savers].map((save) => save()));
  await call('app.readyToQuit', { isSaved: !results.some((result) => 'value' in result && result.value === false) });
}
