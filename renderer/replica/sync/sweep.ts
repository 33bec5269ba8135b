import { compact } from 'es-toolkit';
import type { CallResult } from '#shared/http/call.ts';
import { failure, messageOf, success } from '#shared/result.ts';
import type { Reread } from '../store/progress.ts';
import { DamagedStoreError, type Key, type Store } from '../store/store.ts';
import { type SyncContext, serverNow } from './context.ts';
import { findLost } from './find-lost.ts';
import { planCheck, planSweep } from './plan.ts';

async function askAbout(store: Store, keys: Key[]): Promise<void> {
  for (const { id } of compact(await store.read(keys))) planCheck(store, id);
}

/** Lets go of the baseline only once the main process has, on disk, all of it that the server lost. */
async function keepWhatWasLost(context: SyncContext, reread: Reread): Promise<CallResult<void>> {
  try {
    for await (const items of findLost(context, reread)) if (items.length > 0) await context.keepLost(items, false);
    await context.keepLost([], true);
  } catch (thrown) {
    if (thrown instanceof DamagedStoreError) throw thrown;
    return failure('store', `What the server has lost cannot be kept aside (${messageOf(thrown)}).`);
  }
  await context.store.baseline.clear();
  context.store.progress.reread = undefined;
  return success();
}

/** Runs only after every listing has been read to its end, and the feed has been read past them. */
export async function sweep(context: SyncContext): Promise<CallResult<void>> {
  const { store } = context;
  const { reread } = store.progress;
  const { doubtedOwn, doubtedOthers, unsure } = await store.survey(serverNow(store));
  // Others' atoms that no listing named may still be readable, which must be known before any counts as lost.
  if (reread && !reread.hasAsked && doubtedOthers.length > 0) {
    reread.hasAsked = true;
    await askAbout(store, doubtedOthers);
    return success();
  }
  const kept = reread ? await keepWhatWasLost(context, reread) : success();
  if (!kept.ok) return kept;
  store.jobs.end('sweep');
  doubtedOwn.forEach(store.remove);
  // Their removal can leave other atoms with no way in.
  if (doubtedOwn.length > 0) planSweep(store);
  else await askAbout(store, [...doubtedOthers, ...unsure]);
  return success();
}
