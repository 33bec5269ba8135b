import { uniqBy } from 'es-toolkit';
import { readThread } from '#renderer/atoms/model/thread.ts';
import { FILE_TYPES } from '#renderer/atoms/model/types.ts';
import type { Replica } from '#renderer/replica/api.ts';
import type { Material } from './brief.ts';

/** More than this many of anything could not fit in a brief. */
const MOST_READ = 500;

export async function readMaterial(replica: Replica, id: string, userId: string): Promise<Material> {
  const source = { kind: 'children', id } as const;
  const [detail, subtasks, thread, files] = await Promise.all([
    replica.detail(id),
    replica.list({ source, types: ['task'], sort: 'created', isReversed: true, limit: MOST_READ }),
    readThread(replica, { id, userId, limit: MOST_READ }),
    replica.list({ source, types: FILE_TYPES, limit: 1 }),
  ]);
  if (!detail) throw new Error('This item is no longer in the workspace.');
  const references = uniqBy(Object.values(detail.references), (atom) => atom.id);
  return { atom: detail.atom, subtasks, thread, references, files: files.total };
}
