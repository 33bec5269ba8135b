import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { User } from '../../../agents/environment.ts';
import { asInput, type Checkout, listUncommitted, openCheckout, STAGE, withOwnIndex } from '../checkout.ts';
import type { StoredWorktree } from './store.ts';

/** All that was done in a worktree, committed or not. */
export interface WorktreeResult {
  checkout: Checkout;
  /** Its files as they are now, less the ignored ones. */
  tree: string;
  /** Repositories that were made inside it. No tree can hold their files. */
  repositories: string[];
}

export async function readResult({ top }: StoredWorktree, user: User): Promise<WorktreeResult> {
  const checkout = await openCheckout(top, user);
  if (checkout.repository.top !== top) throw new Error(`${top} is no longer a worktree.`);
  const paths = (await listUncommitted(checkout)).map(({ path }) => path);
  const tree = await withOwnIndex(checkout, async (index) => {
    await checkout.git(STAGE, { index, input: asInput(paths.filter((path) => !path.endsWith('/'))) });
    return String(await checkout.git(['write-tree'], { index })).trim();
  });
  const entries = String(await checkout.git(['ls-tree', '-r', '-z', tree]));
  const linked = Array.from(entries.matchAll(/(?:^|\0)160000 [^\t]+\t([^\0]+)/g), ([, path]) => `${path}/`);
  const repositories = [
    ...paths.filter((path) => path.endsWith('/')),
    ...linked.filter((path) => existsSync(join(top, path, '.git'))),
  ];
  return { checkout, tree, repositories };
}
