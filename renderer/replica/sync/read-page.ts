import type { CallResult } from '#shared/http/call.ts';
import { success } from '#shared/result.ts';
import { type Atom, PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import { type AtomQuery, listAtoms, MAX_PAGE_SIZE, type Page } from '#shared/worklyn/atoms-client.ts';
import { type ListingJob, nameOf } from '../store/job-queue.ts';
import { withdraw } from './access.ts';
import { heldOf, isNewsOver, isOwn, keep, type SyncContext, setAside, type Watch } from './context.ts';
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
  const key = store.keyOf(atom.id);
  const isNews = !watch.keys.has(key) && isNewsOver(store.get(key), atom);
  if (isNews || (job.kind === 'check' && !watch.keys.has(key))) keep(context, atom);
  if (!isOwn(context, atom) || job.kind === 'check') {
    if (isNews) planTree(store, atom);
  } else if (job.kind === 'tree') planTree(store, atom, (job.depth ?? 0) + 1);
  else if (isNews) planOwnContainer(store, atom);
}

async function withdrawUnreadable(context: SyncContext, id: string): Promise<void> {
  const { store } = context;
  const held = heldOf(store, id);
  if (!held) return;
  const [{ parent } = {}] = await store.read([store.keyOf(id)]);
  // An own atom is lost with its parent's tree, and then so are its siblings.
  const isOrphan = held.isOwn && parent !== undefined && !heldOf(store, parent);
  await withdraw(context, id, 'gone');
  if (isOrphan) await withdraw(context, parent, 'gone');
}

async function applyPage(context: SyncContext, job: ListingJob, page: Page, watch: Watch): Promise<void> {
  const { store } = context;
  const isOwnListing = job.kind === 'slice' || job.kind === 'newest';
  const isOvertaken = watch.isSpoiled || ('id' in job && watch.keys.has(store.keyOf(job.id)));
  if (!store.jobs.isCurrent(job) || (isOvertaken && !isOwnListing)) return;

  store.progress.hasListedSince = true;
  for (const atom of page.atoms) if (atom.type !== PRIVATE_TYPE && !atom.deleted) applyAtom(context, job, atom, watch);
  setAside(context, page.malformed);
  if (job.kind === 'shared') {
    store.markShared(
      page.atoms.map(({ id }) => store.keyOf(id)),
      { isFirst: job.cursor === undefined, isLast: !page.more },
    );
  }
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
  if ('id' in job && job.kind !== 'check' && !heldOf(store, job.id)) {
    await store.transact(() => !heldOf(store, job.id) && store.jobs.end(nameOf(job)));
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
