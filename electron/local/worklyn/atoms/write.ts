import { CONTAINER_TYPES, canWrite, PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import { applyPatch, type Patch } from '#shared/worklyn/patch.ts';
import type { Database } from '../../../storage/database.ts';
import type { Backend, FeedEntry } from '../backend.ts';
import { Refusal } from '../refusal.ts';
import { createAccess } from './access.ts';
import { accessChangedBy } from './announce.ts';
import {
  type AtomRow,
  atomOf,
  findRow,
  findRowBySrc,
  isWithin,
  nextWriteTime,
  type OwnedAtom,
  saveAtom,
  settleBurial,
} from './store.ts';

export interface Writer {
  account: string;
  device?: string;
}

export type Edit = Omit<Patch, 'opId'>;

/** With no `cursor`, nothing was written: `atom` is the one that already holds the new atom's `src`. */
export interface Written {
  atom: OwnedAtom;
  cursor?: number;
}

function requireWrite(database: Database, account: string, row: AtomRow, what: string): void {
  if (!canWrite(createAccess(database).roleOn(row, account))) {
    throw new Refusal('forbidden', `You may not change ${what}.`);
  }
}

/** A parent or a container that the account may put something in. */
function openHolder(database: Database, account: string, id: string, what: string): AtomRow {
  const holder = findRow(database, id);
  if (!holder) throw new Refusal('parentMissing', `The server does not have ${what}.`);
  requireWrite(database, account, holder, what);
  if (holder.buried) throw new Refusal('parentDeleted', `Someone has deleted ${what}.`);
  return holder;
}

/** A tree has one owner: a new atom takes its parent's, and a move cannot change it. */
function ownerAfter(database: Database, account: string, held: AtomRow | undefined, edit: Edit): string {
  const parentId = edit.unset?.includes('parent') ? undefined : (edit.set?.parent as string | undefined);
  if (parentId === undefined || parentId === held?.parent) return held?.owner ?? account;
  const parent = openHolder(database, account, parentId, 'the item that this goes under');
  if (held && held.owner !== parent.owner) {
    throw new Refusal('forbidden', "An item cannot move under another account's item. Add it as a member instead.");
  }
  if (held && isWithin(database, parent.id, held.id)) throw new Refusal('invalid', 'An item cannot move under itself.');
  return parent.owner;
}

function checkMemberships(database: Database, account: string, { id, type, join = [], leave = [] }: Edit): void {
  for (const containerId of join) {
    if (containerId === id) throw new Refusal('invalid', 'An item cannot be a member of itself.');
    const container = openHolder(database, account, containerId, 'the item that this joins');
    if (!CONTAINER_TYPES.has(container.type) && !(container.type === 'person' && type === 'contact')) {
      throw new Refusal('invalid', `A ${container.type} cannot have a ${type} as a member.`);
    }
  }
  for (const container of leave.flatMap((containerId) => findRow(database, containerId) ?? [])) {
    requireWrite(database, account, container, 'the item that this leaves');
  }
}

function checkHeld(database: Database, account: string, held: AtomRow, edit: Edit): void {
  requireWrite(database, account, held, 'this item');
  if (held.type !== edit.type) throw new Refusal('invalid', `This item is a ${held.type}, and its type is fixed.`);
  if (held.buried && held.parent !== null && findRow(database, held.parent)?.buried) {
    throw new Refusal('parentDeleted', 'Someone has deleted the item that this is under.');
  }
}

/** Stores the atom, and gives the feed entries for the others whose readers changed with it. */
function store(backend: Backend, held: AtomRow | undefined, atom: OwnedAtom, edit: Edit): FeedEntry[] {
  const isBurialChanged = Boolean(held?.buried) !== Boolean(atom.deleted);
  const save = (): void => {
    saveAtom(backend.database, atom);
    if (isBurialChanged) settleBurial(backend.database, atom.id, Boolean(atom.deleted));
  };
  if (held && (isBurialChanged || held.parent !== (atom.parent ?? null) || edit.join?.length || edit.leave?.length)) {
    return accessChangedBy(backend, atom.id, save).filter((entry) => entry.atom !== atom.id);
  }
  save();
  return [];
}

/** Applies one edit whose paths and values are known to be sound. Call it in a transaction: a refusal is thrown. */
export function writeAtom(backend: Backend, { account, device }: Writer, edit: Edit): Written {
  const { database, feed, limits } = backend;
  const held = findRow(database, edit.id);
  if (held) checkHeld(database, account, held, edit);
  const ownerId = ownerAfter(database, account, held, edit);
  const time = nextWriteTime(database, ownerId, backend.now());
  const atom = { ...applyPatch(held && atomOf(held), edit, time), ownerId };

  const srcHolder = atom.src === undefined ? undefined : findRowBySrc(database, ownerId, atom.src);
  if (srcHolder && !held) return { atom: atomOf(srcHolder) };
  if (srcHolder && srcHolder.id !== atom.id) throw new Refusal('nameTaken', 'Another item already has that src.');
  checkMemberships(database, account, edit);
  if (Buffer.byteLength(JSON.stringify(atom)) > limits.atomBytes) {
    throw new Refusal('tooLarge', `An item can hold at most ${limits.atomBytes / 2 ** 20} MiB.`);
  }

  const readers = (): string[] => [...createAccess(database).rolesOn({ id: atom.id, owner: ownerId }).keys()];
  const earlierReaders = held ? readers() : [];
  const others = store(backend, held, atom, edit);
  const laterReaders = readers();
  if (laterReaders.length > limits.accountsPerWrite) {
    throw new Refusal('tooLarge', `More than ${limits.accountsPerWrite} accounts would see this change.`);
  }
  const told = atom.type === PRIVATE_TYPE ? [] : [...new Set([...earlierReaders, ...laterReaders])];
  const cursor = feed.head(account) + Number(told.includes(account));
  const own = told.map((reader) => ({
    account: reader,
    atom: atom.id,
    device: reader === account ? device : undefined,
  }));
  feed.append([...own, ...others]);
  return { atom, cursor };
}
