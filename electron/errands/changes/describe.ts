import { join } from 'node:path';
import { type Change, type ChangedFile, kindOf } from '#shared/ipc/changes.ts';
import { isFolder, parentsOf } from './entries.ts';
import { ANY_NAME, fieldsOf, type Git } from './git.ts';
import { inScratchFolder } from './workplace.ts';

/** Git compares trees, so each side becomes a small one of only the changed files. */
async function diffWithGit(git: Git, changes: Change[], stored: string[], scratch: string): Promise<string[]> {
  const objects = [scratch, ...stored];
  async function treeOf(side: 'before' | 'after'): Promise<string> {
    const lines = changes.flatMap(({ path, [side]: entry }) =>
      entry?.oid ? `${kindOf(entry) === 'link' ? '120000' : '100644'} ${entry.oid}\t${path}\0` : [],
    );
    const options = { objects, index: join(scratch, side), settings: ANY_NAME };
    await git(['update-index', '-z', '--index-info'], { ...options, input: lines.join('') });
    return (await git(['write-tree', '--missing-ok'], options)).toString().trim();
  }
  const trees = await Promise.all([treeOf('before'), treeOf('after')]);
  return fieldsOf(await git(['diff-tree', '-r', '-z', '--numstat', '--find-renames', ...trees], { objects }));
}

/** The changes as a person would list them: with renames and line counts, and a folder only where no file implies it. */
export async function describeChanges(
  git: Git,
  changes: Change[],
  { objects, temporary }: { objects: string[]; temporary: string },
): Promise<ChangedFile[]> {
  if (changes.length === 0) return [];
  const parents = new Set(changes.flatMap(({ path }) => parentsOf(path)));
  const isImplied = ({ path, before, after }: Change): boolean =>
    parents.has(path) && isFolder(before ?? after) && !(before && after);
  const files = new Map<string, ChangedFile>(
    changes.filter((each) => !isImplied(each)).map((each) => [each.path, each]),
  );
  const comparable = changes.filter(({ after }) => !after || after.oid || isFolder(after));
  const fields = (
    await inScratchFolder(temporary, (scratch) => diffWithGit(git, comparable, objects, scratch))
  ).values();
  for (const field of fields) {
    const [, added, removed, named] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const [oldPath, path = ''] = named ? [undefined, named] : [fields.next().value, fields.next().value];
    const [file, old] = [files.get(path), files.get(oldPath ?? '')];
    if (!file) continue;
    const lines = added === '-' ? undefined : { added: Number(added), removed: Number(removed) };
    const isRename = old && !old.after && !file.before;
    files.set(path, { ...file, lines, ...(isRename && { oldPath, before: old.before }) });
    if (isRename) files.delete(old.path);
  }
  return [...files.values()];
}
