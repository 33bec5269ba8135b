import { randomUUID } from 'node:crypto';
import type { Directory, DirectoryListing, DirectoryMade, WorkEvent } from '#shared/worklyn/errand.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';

type Answer = DirectoryListing | DirectoryMade;

/** A question for a computer, held only while its asker waits. */
export interface Asking {
  key: string;
  device: string;
  event: WorkEvent;
  answered: Promise<Answer>;
  settle(answer: Answer): void;
}

export interface Directories {
  heldFor(device: string): Asking[];
  browse(device: string, path: string): Promise<DirectoryListing>;
  make(device: string, parent: string, name: string): Promise<Directory>;
  answer(device: string, answer: Answer): void;
  forget(device: string): void;
}

export function createDirectories({ events, limits, now }: Backend): Directories {
  const askings = new Map<string, Asking>();
  let listings: { device: string; listing: DirectoryListing; kept: number }[] = [];

  const keyOf = (device: string, kind: 'browse' | 'make', subject: string): string =>
    JSON.stringify([device, kind, subject]);
  const fresh = (): typeof listings => listings.filter(({ kept }) => Math.abs(now() - kept) < limits.listingKeptMs);
  const forget = (device: string): void => {
    listings = fresh().filter((entry) => entry.device !== device);
  };

  function ask(device: string, key: string, event: WorkEvent): Promise<Answer> {
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const timeOut = (): void => reject(new Refusal('deviceUnreachable', 'The computer did not answer in time.'));
    const timer = setTimeout(timeOut, limits.directoryWaitMs).unref();
    const answered = promise.finally(() => {
      clearTimeout(timer);
      askings.delete(key);
    });
    askings.set(key, { key: randomUUID(), device, event, answered, settle: resolve });
    events.emit(`work:${device}`);
    return answered;
  }

  return {
    forget,
    heldFor: (device) => [...askings.values()].filter((asking) => asking.device === device),
    async browse(device, path) {
      const known = fresh().findLast((entry) => entry.device === device && entry.listing.path === path);
      if (known) return known.listing;
      const key = keyOf(device, 'browse', path);
      return (await (askings.get(key)?.answered ?? ask(device, key, { type: 'browse', path }))) as DirectoryListing;
    },
    async make(device, parent, name) {
      const id = randomUUID();
      const made = (await ask(device, keyOf(device, 'make', id), { type: 'make', id, parent, name })) as DirectoryMade;
      if (made.code || made.path === undefined) {
        throw new Refusal(made.code ?? 'invalid', made.error ?? 'The computer did not make the folder.');
      }
      return { name, path: made.path };
    },
    answer(device, answer) {
      if ('make' in answer) {
        // A listing kept from before would lack the new folder.
        forget(device);
        askings.get(keyOf(device, 'make', answer.make))?.settle(answer);
      } else {
        listings = [...fresh(), { device, listing: answer, kept: now() }];
        askings.get(keyOf(device, 'browse', answer.path))?.settle(answer);
      }
    },
  };
}
