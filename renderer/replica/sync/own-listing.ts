import { maxBy } from 'es-toolkit';
import type { Page } from '#shared/worklyn/atoms-client.ts';
import { type JobQueue, type NewestJob, nameOf, Priority, type SliceJob } from '../store/job-queue.ts';

// One listing is a chain of round trips, so own atoms are read as several: the newest first, for the screen, and
// slices of time from the other end. No listing names a type, so types that this client does not know are caught.

/** A split wastes most of a page, where the two halves meet. */
const MIN_PAGES_TO_SPLIT = 4;

function ownJobs(jobs: JobQueue): { newest: NewestJob | undefined; slices: SliceJob[] } {
  const slices = [...jobs.upTo(Priority.roots)].filter((job) => job.kind === 'slice');
  return { newest: jobs.get('newest') as NewestJob | undefined, slices };
}

export function isReadingOwn(jobs: JobQueue): boolean {
  return jobs.upTo(Priority.roots).some(({ kind }) => kind === 'slice');
}

/** Gives the later half of the longest slice a listing of its own. False when none is worth it. */
export function splitSlice(jobs: JobQueue): boolean {
  const { newest, slices } = ownJobs(jobs);
  const measured = slices.flatMap((slice) => {
    const { reached, pageMs, until } = slice;
    const end = until === Infinity ? newest?.reached : until;
    if (reached === undefined || pageMs === undefined || end === undefined) return [];
    return { slice, middle: Math.round((reached + end) / 2), pagesLeft: (end - reached) / pageMs };
  });
  const longest = maxBy(measured, ({ pagesLeft }) => pagesLeft);
  if (!longest || longest.pagesLeft < MIN_PAGES_TO_SPLIT) return false;
  const { slice, middle } = longest;
  jobs.put({ kind: 'slice', from: middle, until: slice.until, priority: Priority.roots });
  slice.until = middle;
  jobs.put(slice);
  return true;
}

/** Notes how far a listing has come, and ends those that have nothing left between them. */
export function advanceOwn(jobs: JobQueue, job: SliceJob | NewestJob, page: Page): void {
  const [first, last] = [page.atoms[0], page.atoms.at(-1)];
  if (first && last) {
    job.reached = Date.parse(last.updated);
    if (job.kind === 'slice') job.pageMs = Math.max(1, job.reached - Date.parse(first.updated));
  }
  const { newest, slices } = ownJobs(jobs);
  const reachedBy = (slice: SliceJob): number =>
    slice === job && !page.more ? Infinity : (slice.reached ?? slice.from ?? -Infinity);
  const hasReadAll = job === newest && !page.more;
  for (const slice of slices) {
    const isLast = slice.until === Infinity;
    const hasMet = isLast && reachedBy(slice) > (newest?.reached ?? Infinity);
    if (!hasReadAll && !hasMet && reachedBy(slice) < slice.until) continue;
    jobs.end(nameOf(slice));
    if (isLast) jobs.end('newest');
  }
}
