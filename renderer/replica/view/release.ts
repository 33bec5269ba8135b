import { Priority } from '../store/job-queue.ts';
import type { Store } from '../store/store.ts';
import { planCheck } from '../sync/plan.ts';
import type { PendingEdits, ShownEdit } from './pending-edits.ts';

export interface Releaser {
  /** Lets go of the applied edits that the confirmed atoms on disk now hold, and plans a read for those that need one. */
  update(): void;
  /** An edit that the feed has not reached from one head to the next was answered before a reload to a lower cursor. */
  onAtHead(): void;
}

export interface ReleaserOptions {
  store: Store;
  edits: PendingEdits;
  plan(change: () => void): void;
  onRelease(keys: string[]): void;
}

/** Decides when an edit that the server has applied may leave the overlay. */
export function createReleaser({ store, edits, plan, onRelease }: ReleaserOptions): Releaser {
  /** By key: whether the read of its atom is in the queue yet. */
  const rereads = new Map<string, boolean>();
  let aheadAtLastHead = new Set<string>();

  function reread(waiting: ShownEdit[]): void {
    const unplanned = waiting.filter(({ key }) => !rereads.has(key));
    if (unplanned.length === 0) return;
    for (const { key } of unplanned) rereads.set(key, false);
    plan(() => {
      for (const { key, patch } of unplanned) {
        planCheck(store, patch.id, Priority.roots);
        rereads.set(key, true);
      }
    });
  }

  function isInFeed({ applied }: ShownEdit): boolean {
    return typeof applied === 'number' && applied > store.progress.followedFrom;
  }

  function isConfirmed(edit: ShownEdit): boolean {
    if (rereads.get(edit.key)) return store.isSaved && !store.jobs.get(`check ${edit.patch.id}`);
    return isInFeed(edit) && Number(edit.applied) <= (store.savedProgress.cursor ?? -1);
  }

  return {
    update() {
      // A restored server may have lost these, and they must be compared with it first.
      const inDoubt = new Set(store.progress.reread?.editKeys);
      const keys = edits.applied().flatMap((edit) => (isConfirmed(edit) && !inDoubt.has(edit.key) ? edit.key : []));
      for (const key of keys) {
        edits.remove(key);
        rereads.delete(key);
      }
      if (keys.length > 0) onRelease(keys);
      if (store.progress.cursor !== null) reread(edits.applied().filter((edit) => !isInFeed(edit)));
    },
    onAtHead() {
      const ahead = edits.applied().filter(({ applied }) => Number(applied) > (store.progress.cursor ?? 0));
      reread(ahead.filter(({ key }) => aheadAtLastHead.has(key)));
      aheadAtLastHead = new Set(ahead.map(({ key }) => key));
    },
  };
}
