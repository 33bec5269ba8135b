import { sortBy, uniq, uniqBy } from 'es-toolkit';
import { type Change, type ChangesScope, type ChangesView, REPOSITORY, type ShownFile } from '#shared/ipc/changes.ts';
import type { ChangesContext } from './context.ts';
import { describeChanges } from './describe.ts';
import { isKept, isSame } from './entries.ts';
import { readContents } from './objects.ts';
import { type ChangeRecord, findUndone, recordsInScope } from './records.ts';
import { workplaceFor } from './workplace.ts';

const EVICTED = 'An old snapshot was removed to make room. Its changes can no longer be shown or undone.';

type UndoneIn = ReturnType<typeof findUndone>;

/** For each path, from before its first change to after its last. Undone changes count only where no other is left. */
async function filesOfAll(context: ChangesContext, turns: ChangeRecord[], undoneIn: UndoneIn): Promise<ShownFile[]> {
  const steps = turns.flatMap((turn) =>
    turn.changes.map((change) => ({ ...change, isUndone: undoneIn(turn).has(change.path) })),
  );
  const undone = new Set<string>();
  const changes = [...Map.groupBy(steps, ({ path }) => path)].flatMap(([path, all]): Change[] => {
    const holding = all.filter(({ isUndone }) => !isUndone);
    if (holding.length === 0) undone.add(path);
    const counted = holding.length > 0 ? holding : all;
    const [before, after] = [counted[0]?.before, counted.at(-1)?.after];
    return isSame(before, after) && isKept(after) ? [] : [{ path, before, after }];
  });
  const { git, temporary } = workplaceFor(context, turns[0]?.folder ?? '');
  const objects = turns.map(context.records.objectsOf);
  const files = await describeChanges(git, sortBy(changes, ['path']), { objects, temporary });
  return files.map((file) => ({ ...file, isUndone: undone.has(file.path) }));
}

export async function viewChanges(context: ChangesContext, scope: ChangesScope): Promise<ChangesView | undefined> {
  const all = context.records.inConversation(scope);
  const turns = recordsInScope(all, scope.id);
  const last = turns.at(-1);
  if (!last) return undefined;
  const undoneIn = findUndone(all);
  const withChanges = turns.filter(({ changes }) => changes.length > 0);
  const kept = withChanges.filter(({ isEvicted }) => !isEvicted);
  const only = kept.length > 1 ? undefined : (kept[0] ?? withChanges.at(-1) ?? last);
  const files = only
    ? only.files.map((file) => ({ ...file, isUndone: undoneIn(only).has(file.path) }))
    : await filesOfAll(context, kept, undoneIn);
  const holdsInRepository = (turn: ChangeRecord): boolean =>
    Boolean(turn.repository) && !undoneIn(turn).has(REPOSITORY);
  const lastUndo = all.findLast(
    (undo) =>
      !undo.isEvicted &&
      undo.reverts.some(
        ({ id, paths }) => turns.some((turn) => turn.id === id) && paths.some((path) => !undoneIn(undo).has(path)),
      ),
  );
  const isEvicted = turns.some((turn) => turn.isEvicted);
  return {
    folder: last.folder,
    runIds: context.records.turnIdsIn(scope),
    files,
    repositoryNotes: turns.flatMap((turn) =>
      (turn.repository?.notes ?? []).map((note) => (holdsInRepository(turn) ? note : `${note} (undone)`)),
    ),
    uncovered: uniqBy(
      sortBy(
        turns.flatMap(({ uncovered }) => uncovered),
        [({ isTouched }) => !isTouched],
      ),
      ({ path }) => path,
    ),
    problems: uniq([...turns.flatMap(({ problem }) => problem ?? []), ...(isEvicted ? [EVICTED] : [])]),
    isRunning: last.isOpen,
    canUndo: !isEvicted && (files.some(({ isUndone }) => !isUndone) || turns.some(holdsInRepository)),
    lastUndo: lastUndo && { id: lastUndo.id, at: lastUndo.at },
  };
}

export function readStored(context: ChangesContext, scope: ChangesScope, oids: string[]): Promise<Buffer[]> {
  const stored = context.records.storedIn(scope);
  if (!stored[0]) throw new Error(EVICTED);
  return readContents(workplaceFor(context, stored[0].folder).git, oids, stored.map(context.records.objectsOf));
}
