import { createHash, randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { chunk, mapKeys, pick } from 'es-toolkit';
import type { Transport } from '#shared/http/transport.ts';
import type { DraftPatch } from '#shared/outbox/edit.ts';
import { type Result, success } from '#shared/result.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { listAtoms, MAX_PAGE_SIZE } from '#shared/worklyn/atoms-client.ts';
import { parentsFirst } from '#shared/worklyn/parents-first.ts';
import type { WorkspaceFiles } from '../files/workspace-files.ts';
import type { NewEdit } from './enqueue.ts';
import { mapIds } from './item.ts';
import type { Outbox } from './outbox.ts';

const ATOMS_A_COMMIT = 500;

export interface CopyOptions {
  from: { id: string; transport: Transport; files: Pick<WorkspaceFiles, 'download'> };
  to: { id: string; outbox: Outbox; files: Pick<WorkspaceFiles, 'staging'> };
}

/** The sample is not the user's work, and the account has an assistant of its own. */
const isWorthCopying = ({ type, metadata }: Atom): boolean => type !== 'operator' && metadata?.sample !== true;

async function readOwnAtoms(transport: Transport): Promise<Result<Map<string, Atom>>> {
  const atoms = new Map<string, Atom>();
  let after: string | undefined;
  while (true) {
    const page = await listAtoms(transport, { order: 'oldest', after, limit: MAX_PAGE_SIZE });
    if (!page.ok) return page;
    for (const atom of page.value.atoms.filter(isWorthCopying)) atoms.set(atom.id, atom);
    if (!page.value.more) return success(atoms);
    after = page.value.after;
  }
}

function creation(atom: Atom, atoms: Map<string, Atom>): DraftPatch {
  const { stored: _stored, ...metadata } = atom.metadata ?? {};
  const set = {
    ...pick(atom, ['name', 'content', 'src', 'status', 'created', 'expiresAt']),
    ...(atoms.has(atom.parent ?? '') && { parent: atom.parent }),
    ...mapKeys(metadata, (_value, key) => `metadata.${key}`),
  };
  return { id: atom.id, type: atom.type, set };
}

/** Each link whose other end is being copied, by name. They can form cycles, so they follow once every atom exists. */
function links({ id, type, parent, refs = {}, parents = [] }: Atom, atoms: Map<string, Atom>): [string, DraftPatch][] {
  const fields = Object.entries({ parent, ...mapKeys(refs, (_target, name) => `refs.${name}`) });
  const atom = { id, type, quiet: true };
  return [
    ...fields
      .filter(([, target = '']) => atoms.has(target))
      .map(([path, target]): [string, DraftPatch] => [path, { ...atom, set: { [path]: target } }]),
    ...parents
      .filter((container) => atoms.has(container))
      .map((container): [string, DraftPatch] => [`join.${container}`, { ...atom, join: [container] }]),
  ];
}

/**
 * Queues a copy of each item that has not been copied before, and counts them. Each copy's id follows from its
 * original's, so that even an outbox which has been erased can make no second copy.
 */
export async function copyWorkspace({ from, to }: CopyOptions): Promise<Result<number>> {
  const read = await readOwnAtoms(from.transport);
  if (!read.ok) return read;
  const atoms = read.value;
  const copyId = (id: string): string =>
    createHash('sha256')
      .update(JSON.stringify([from.id, to.id, id]))
      .digest('hex')
      .slice(0, 32);
  const copyKey = (id: string): string => `copy:${copyId(id)}`;
  const linkKey = (id: string, name: string): string => `link:${copyId(JSON.stringify([id, name]))}`;
  const group = (key: string, edit: Omit<NewEdit, 'key'>) => ({
    key,
    edits: [{ ...edit, key, yields: true, patch: mapIds(edit.patch, copyId) }],
  });

  const fresh = parentsFirst(atoms).filter(({ id }) => !to.outbox.store.isClaimed(copyKey(id)));
  for (const part of chunk(fresh, ATOMS_A_COMMIT)) {
    const groups = [];
    for (const atom of part) {
      const stagedId = atom.metadata?.stored === true ? randomUUID() : undefined;
      const source = { id: atom.id, version: atom.updated };
      const staged = stagedId ? await from.files.download(source, to.files.staging.pathOf(stagedId)) : success();
      if (!staged.ok) return { ...staged, error: `“${atom.name ?? atom.id}” could not be read. ${staged.error}` };
      groups.push(group(copyKey(atom.id), { isNew: true, stagedId, patch: creation(atom, atoms) }));
      // Its creation has made this link.
      if (atoms.has(atom.parent ?? '')) groups.push({ key: linkKey(atom.id, 'parent'), edits: [] });
    }
    const queued = to.outbox.queueOnce(groups);
    if (!queued.ok) return queued;
    await setImmediate();
  }

  const linking = [...atoms.values()].flatMap((atom) => links(atom, atoms));
  for (const part of chunk(linking, ATOMS_A_COMMIT)) {
    const queued = to.outbox.queueOnce(part.map(([name, patch]) => group(linkKey(patch.id, name), { patch })));
    if (!queued.ok) return queued;
    await setImmediate();
  }
  return success(fresh.length);
}
