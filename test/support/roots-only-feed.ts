import { createAccess } from '#electron/local/worklyn/atoms/access.ts';
import { findRow } from '#electron/local/worklyn/atoms/store.ts';
import type { Backend, FeedEntry } from '#electron/local/worklyn/backend.ts';

/**
 * Makes the feed as sparing as the contract allows: when a write changes who reads a tree, only its root is named.
 * Each member of a container is the root of its own tree.
 *
 * Such a feed must tell of a loss even when it has been undone since, or no reader could know to read the tree again.
 */
export function nameOnlyRoots({ feed, database }: Backend): void {
  const { append, read } = feed;
  const losses: (FeedEntry & { cursor: number })[] = [];

  const roleOf = (account: string, id: string): string | undefined => {
    const row = findRow(database, id);
    return row && !row.buried ? createAccess(database).roleOn(row, account) : undefined;
  };

  feed.append = (entries) => {
    const named = new Set(entries.map(({ account, atom }) => `${account} ${atom}`));
    const roots = entries.filter(({ account, atom }) => {
      const parent = findRow(database, atom)?.parent;
      const isImplied =
        parent && named.has(`${account} ${parent}`) && roleOf(account, parent) === roleOf(account, atom);
      return atom === entries[0]?.atom || !isImplied;
    });
    for (const entry of roots) {
      append([entry]);
      if (!roleOf(entry.account, entry.atom)) losses.push({ ...entry, cursor: feed.head(entry.account) });
    }
  };

  feed.read = (account, since, limit, device) => {
    const loss = losses.find(
      (entry) => entry.account === account && entry.cursor > since && roleOf(account, entry.atom),
    );
    if (!loss || loss.cursor - since > limit) return read(account, since, limit, device);
    // The page ends at the loss, since the atom's return must come on a later one.
    const page = read(account, since, loss.cursor - since, device);
    if (page.reload || page.cursor !== loss.cursor) return page;
    const { cursor, atom } = loss;
    const earlier = page.changes.filter((change) => change.cursor !== cursor);
    return { ...page, changes: [...earlier, { cursor, atom, json: JSON.stringify({ cursor, gone: atom }) }] };
  };
}
