import { realpathSync, statSync } from 'node:fs';
import { maxBy, uniq } from 'es-toolkit';
import { isWithin } from '../../storage/paths.ts';

/** Real paths. Where two lists cover a path, the longer entry decides. */
export interface Reach {
  /** The user's own places, and files with credentials. The rest of the system can be read. */
  hidden: string[];
  /** The folder, toolchains, and the rest that can be read even inside a hidden place. */
  readable: string[];
  /** Each can also be read. */
  writable: string[];
  /** Kept from being written, even inside a writable place. */
  readOnly: string[];
}

function nearest(path: string, entries: string[]): number {
  const covering = entries.filter((entry) => isWithin(path, entry));
  return maxBy(covering, ({ length }) => length)?.length ?? -1;
}

export function canRead(path: string, { hidden, readable }: Pick<Reach, 'hidden' | 'readable'>): boolean {
  return nearest(path, readable) >= nearest(path, hidden);
}

export function canWrite(path: string, reach: Reach): boolean {
  return canRead(path, reach) && nearest(path, reach.writable) > nearest(path, reach.readOnly);
}

/** The real paths of those that exist. Synchronous, since a trip to the thread pool costs more than the look itself. */
export function existing(paths: (string | undefined)[]): string[] {
  const real = paths.flatMap((path) => {
    try {
      return path && statSync(path, { throwIfNoEntry: false }) ? [realpathSync.native(path)] : [];
    } catch {
      return [];
    }
  });
  return uniq(real);
}

/** Leaves out each path that lies within another. */
export function outermost(paths: string[]): string[] {
  return uniq(paths).filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}
