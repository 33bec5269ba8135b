/** Lower runs first. */
export const Priority = {
  opened: 0,
  roots: 1,
  trees: 2,
  likelyMembers: 3,
  unlikelyMembers: 4,
  /** These two run alone, when nothing else is left. */
  head: 5,
  sweep: 6,
} as const;

/** Where a listing stands. `limit` is set while its pages must be smaller to fit the response limit. */
type Paged = { priority: number; cursor?: string; limit?: number };

/** Own atoms, oldest first, whose `updated` is from `from` and before `until`. `pageMs` is the last page's span. */
export type SliceJob = Paged & { kind: 'slice'; from?: number; until: number; reached?: number; pageMs?: number };
/** Own atoms, newest first, until it meets the last slice. */
export type NewestJob = Paged & { kind: 'newest'; reached?: number };
/** `children` reads one level; `tree` goes on through own atoms too, which a first read leaves to the own listing. */
export type CrawlJob = Paged & { kind: 'children' | 'tree' | 'members' | 'check'; id: string; depth?: number };
export type ListingJob = SliceJob | NewestJob | CrawlJob | (Paged & { kind: 'shared' });
export type Job = ListingJob | { kind: 'head'; priority: number } | { kind: 'sweep'; priority: number };

/** A job to keep, or the name of one that has ended. */
export type JobChange = Job | string;

export function nameOf(job: Job): string {
  if (job.kind === 'slice') return `slice ${job.from}`;
  return 'id' in job ? `${job.kind} ${job.id}` : job.kind;
}

/** The reads that are still to be made, one of each name. It remembers its changes for the store to commit. */
export class JobQueue {
  readonly #tiers = Object.values(Priority).map(() => new Map<string, Job>());
  readonly #changed = new Set<string>();

  get size(): number {
    return this.#tiers.reduce((sum, tier) => sum + tier.size, 0);
  }

  get unsavedCount(): number {
    return this.#changed.size;
  }

  get(name: string): Job | undefined {
    return this.#tiers.find((tier) => tier.has(name))?.get(name);
  }

  /** False once it has ended, or the same read has been asked for anew. */
  isCurrent(job: Job): boolean {
    return this.get(nameOf(job)) === job;
  }

  /** Takes the place of any job of that name, at the back of the more urgent of their tiers. */
  put(job: Job): void {
    const name = nameOf(job);
    job.priority = Math.min(job.priority, this.get(name)?.priority ?? Infinity);
    this.end(name);
    this.#tiers[job.priority]!.set(name, job);
    this.#changed.add(name);
  }

  end(name: string): void {
    if (this.#tiers.some((tier) => tier.delete(name))) this.#changed.add(name);
  }

  countAt(priority: number): number {
    return this.#tiers[priority]!.size;
  }

  /** Most urgent first. */
  *upTo(priority: number): Generator<Job> {
    for (const tier of this.#tiers.slice(0, priority + 1)) yield* tier.values();
  }

  all(): Job[] {
    return [...this.upTo(Priority.sweep)];
  }

  takeChanges(): JobChange[] {
    const changes = [...this.#changed].map((name) => (this.get(name) ? { ...this.get(name)! } : name));
    this.#changed.clear();
    return changes;
  }

  replay(changes: JobChange[]): void {
    for (const change of changes) {
      if (typeof change === 'string') this.end(change);
      else this.put(change);
    }
    this.#changed.clear();
  }
}
