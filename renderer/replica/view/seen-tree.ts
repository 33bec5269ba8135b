import { digestsOf, type SeenTree } from '#shared/outbox/deleted.ts';
import { Link } from '../store/links.ts';
import type { View } from './view.ts';

/** The atom and all under it, as confirmed and as edited here. A pending delete hides none of it. */
export function readSeenTree(view: View, id: string): Promise<SeenTree> {
  return view.look(async ({ confirmed, pending, read }) => {
    const cursor = view.store.progress.cursor ?? undefined;
    const keys = new Set([confirmed.keyOf(id)]);
    const places: number[] = [];
    for (const key of keys) {
      for (const catalog of [confirmed, pending]) {
        const row = catalog.find(key);
        if (row >= 0) places.push(catalog === pending ? confirmed.size + row : row);
        for (const child of catalog.linked(key, Link.child)) keys.add(catalog.rows.key[child]!);
      }
    }
    return { cursor, digests: digestsOf(await read(places)) };
  });
}
