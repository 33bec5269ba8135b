import { type Atom, CONTAINER_TYPES } from '#shared/worklyn/atom.ts';
import { type ListingJob, nameOf, Priority } from '../store/job-queue.ts';
import type { Store } from '../store/store.ts';
import { heldOf, type SyncContext, serverNow, spoilPages } from './context.ts';

/** Only a cycle of parents, which no server should have, goes this deep. */
const MAX_TREE_DEPTH = 1000;
/** The `Date` header, from which the server's time is known, has whole seconds. */
const CLOCK_DOUBT_MS = 5000;

function planListing({ jobs }: Store, job: ListingJob): void {
  jobs.put(job);
  jobs.put({ kind: 'head', priority: Priority.head });
}

export function planSweep({ jobs }: Store): void {
  jobs.put({ kind: 'sweep', priority: Priority.sweep });
}

export function planShared(store: Store): void {
  planListing(store, { kind: 'shared', priority: Priority.roots });
}

export function planCheck(store: Store, id: string, priority: number = Priority.trees): void {
  planListing(store, { kind: 'check', id, priority });
}

export function planTree(store: Store, { id, type }: Atom, depth = 0): void {
  if (depth < MAX_TREE_DEPTH) planListing(store, { kind: 'tree', id, depth, priority: Priority.trees });
  if (CONTAINER_TYPES.has(type)) planListing(store, { kind: 'members', id, priority: Priority.trees });
}

/** What others may have put in one of the account's own containers. */
export function planOwnContainer(store: Store, { id, type }: Atom): void {
  if (!CONTAINER_TYPES.has(type)) return;
  const priority = type === 'task' ? Priority.unlikelyMembers : Priority.likelyMembers;
  planListing(store, { kind: 'members', id, priority });
}

export function dropJobsOf({ jobs }: Store, id: string): void {
  for (const kind of ['children', 'tree', 'members', 'check']) jobs.end(`${kind} ${id}`);
}

/** What is held stays on disk until the sweep has compared it. An interrupted full read keeps its first baseline. */
async function keepBaseline({ store, appliedEdits }: SyncContext, isRestored: boolean): Promise<void> {
  const { progress } = store;
  await store.baseline.keep();
  const editKeys = isRestored ? appliedEdits().map(({ key }) => key) : (progress.reread?.editKeys ?? []);
  progress.reread = { isRestored: isRestored || progress.reread?.isRestored === true, editKeys, hasAsked: false };
}

/** Begins to read everything, from `head` on. What is held stays browsable until the sweep after a complete read. */
export async function planFullRead(context: SyncContext, head: number, isAnotherHistory: boolean): Promise<void> {
  const { store } = context;
  const { jobs } = store;
  const { cursor } = store.progress;
  if (cursor !== null) await keepBaseline(context, isAnotherHistory || head < cursor);
  await store.doubtAll();
  // Pending edits may be waiting for a check.
  for (const job of jobs.all()) if (job.kind !== 'check') jobs.end(nameOf(job));
  const knownUntil = serverNow(store) + CLOCK_DOUBT_MS;
  Object.assign(store.progress, {
    cursor: head,
    followedFrom: head,
    listedUntil: head,
    knownUntil,
    indexedAt: -1,
    setAside: [],
    landmarks: [],
  });
  planListing(store, { kind: 'newest', priority: Priority.roots });
  planListing(store, { kind: 'slice', until: Infinity, priority: Priority.roots });
  planShared(store);
  planSweep(store);
  spoilPages(context);
}

/** Moves what is queued for this atom to the front. Should others own atoms under it, they are found here. */
export function planOpened(store: Store, id: string): void {
  const { jobs } = store;
  const held = heldOf(store, id);
  if (!held || held.isDoubted) planCheck(store, id, Priority.opened);
  for (const kind of ['tree', 'members']) {
    const job = jobs.get(`${kind} ${id}`);
    if (job) jobs.put({ ...job, priority: Priority.opened });
  }
  if (held?.isOwn) planListing(store, { kind: 'children', id, priority: Priority.opened });
}
