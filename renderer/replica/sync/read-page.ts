import type { CallResult } from '#shared/http/call.ts';
import { success } from '#shared/result.ts';
import { type Atom, PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import { type AtomQuery, listAtoms, MAX_PAGE_SIZE, type Page } from '#shared/worklyn/atoms-client.ts';
import { Flag } from '../store/catalog.ts';
import type { Store } from '../store/store.ts';
import { withdraw } from './access.ts';
import { isOwn, keep, type SyncContext, setAside, type Watch } from './context.ts';
import { type ListingJob, nameOf } from './job-queue.ts';
import { advanceOwn } from './own-listing.ts';
import { planOwnContainer, planTree } from './plan.ts';

/** Refusals that mean: there is nothing here for this account. Any other failure says nothing, and is retried. */
const NOTHING_THERE = new Set(['notFound', 'forbidden', 'parentMissing', 'parentDeleted', 'invalid']);
const EMPTY_PAGE: Page = { atoms: [], malformed: [], more: false };

function queryOf(job: ListingJob): AtomQuery {
  switch (job.kind) {
    case 'slice': {
      const updatedSince = job.from === undefined ? undefined : new Date(job.from).toISOString();
      return { order: 'oldest', updatedSince, after: job.cursor };
    }
    case 'newest':
      return { before: job.cursor };
    case 'shared':
      return { shared: true, before: job.cursor };
    case 'members':
      return { memberOf: job.id, before: job.cursor };
    case 'check':
      return { id: job.id };
    default:
      return { parent: job.id, before: job.cursor };
  }
}

/** `undefined` when the job was changed so that asking again can succeed. */
async function fetchPage(
  { transport }: SyncContext,
  job: ListingJob,
  signal: AbortSignal,
): Promise<CallResult<Page | undefined>> {
  const limit = job.limit ?? MAX_PAGE_SIZE;
  const result = await listAtoms(transport, { ...queryOf(job), limit }, signal);
  if (result.ok) return result;
  if (result.code === 'oversized' && limit === 1) {
    // Steps over the one atom that is too large, and sets it aside.
    const bare = await listAtoms(transport, { ...queryOf(job), limit, fields: 'id' }, signal);
    return bare.ok ? success({ ...bare.value, atoms: [], malformed: bare.value.atoms }) : bare;
  }
  if (result.code === 'oversized') job.limit = Math.ceil(limit / 8);
  else if (result.code === 'invalid' && job.cursor !== undefined) job.cursor = undefined;
  else return 'id' in job && NOTHING_THERE.has(result.code) ? success(EMPTY_PAGE) : result;
  return success(undefined);
}

/** The feed keeps a held atom current, so a page only adds what is missing or doubted, and mends roles. */
function applyAtom(context: SyncContext, job: ListingJob, atom: Atom, watch: Watch): void {
  const { store } = context;
  const { catalog } = store;
  const key = catalog.keyOf(atom.id);
  const row = catalog.find(key);
  const isNews =
    !watch.keys.has(key) && (row < 0 || catalog.has(row, Flag.doubted) || !catalog.hasRole(row, atom.role));
  if (isNews || (job.kind === 'check' && !watch.keys.has(key))) keep(context, atom, key);
  if (!isOwn(context, atom) || job.kind === 'check') {
    if (isNews) planTree(store, atom);
  } else if (job.kind === 'tree') planTree(store, atom, (job.depth ?? 0) + 1);
  else if (isNews) planOwnContainer(store, atom);
}

function markShared(store: Store, page: Page, isFirstPage: boolean): void {
  const { catalog } = store;
  const flagged = (flag: number): number[] => catalog.where((row) => catalog.has(row, Flag.live | flag));
  if (isFirstPage) for (const row of flagged(Flag.shared)) store.setFlag(row, Flag.unlisted, true);
  for (const row of page.atoms.map(({ id }) => catalog.findId(id)).filter((row) => row >= 0)) {
    store.setFlag(row, Flag.shared, true);
    store.setFlag(row, Flag.unlisted, false);
  }
  if (!page.more) for (const row of flagged(Flag.unlisted)) store.setFlag(row, Flag.shared | Flag.unlisted, false);
}

async function withdrawUnreadable(context: SyncContext, id: string): Promise<void> {
  const { store } = context;
  const row = store.catalog.findId(id);
  if (row < 0) return;
  const [{ parent } = {}] = await store.readRows([row]);
  // An own atom is lost with its parent's tree, and then so are its siblings.
  const isOrphan = store.catalog.has(row, Flag.own) && parent !== undefined && store.catalog.findId(parent) < 0;
  await withdraw(context, id, 'gone');
  if (isOrphan) await withdraw(context, parent, 'gone');
}

async function applyPage(context: SyncContext, job: ListingJob, page: Page, watch: Watch): Promise<void> {
  const { store } = context;
  const isOwnListing = job.kind === 'slice' || job.kind === 'newest';
  const isOvertaken = watch.isSpoiled || ('id' in job && watch.keys.has(store.catalog.keyOf(job.id)));
  if (!store.jobs.isCurrent(job) || (isOvertaken && !isOwnListing)) return;

  store.progress.hasListedSince = true;
  for (const atom of page.atoms) if (atom.type !== PRIVATE_TYPE && !atom.deleted) applyAtom(context, job, atom, watch);
  setAside(context, page.malformed);
  if (job.kind === 'shared') markShared(store, page, job.cursor === undefined);
  job.cursor = job.kind === 'slice' ? page.after : page.before;
  if (job.limit) job.limit = Math.min(MAX_PAGE_SIZE, job.limit * 2);
  if (page.more || isOwnListing) store.jobs.put(job);
  else store.jobs.end(nameOf(job));
  if (isOwnListing) advanceOwn(store.jobs, job, page);
  if (job.kind === 'check' && page.atoms.length + page.malformed.length === 0)
    await withdrawUnreadable(context, job.id);
}

/** Reads one page of a listing. Its atoms, the reads that they call for and its cursor make one transaction. */
export async function readPage(context: SyncContext, job: ListingJob, signal: AbortSignal): Promise<CallResult<void>> {
  const { store, watches } = context;
  if ('id' in job && job.kind !== 'check' && store.catalog.findId(job.id) < 0) {
    await store.transact(() => store.catalog.findId(job.id) < 0 && store.jobs.end(nameOf(job)));
    return success();
  }
  const watch: Watch = { keys: new Set(), isSpoiled: false };
  watches.add(watch);
  try {
    const result = await fetchPage(context, job, signal);
    if (!result.ok) return result;
    const page = result.value;
    if (page) await store.transact(() => applyPage(context, job, page, watch));
    return success();
  } finally {
    watches.delete(watch);
  }
}
