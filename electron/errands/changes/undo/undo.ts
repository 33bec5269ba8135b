import { randomUUID } from 'node:crypto';
import { realpath, rm } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { noop, uniq } from 'es-toolkit';
import { type Change, type ChangesScope, REPOSITORY, type UndoOutcome, type UndoRequest } from '#shared/ipc/changes.ts';
import { messageOf } from '#shared/result.ts';
import type { ChangesContext } from '../context.ts';
import { isFolder, parentsOf } from '../entries.ts';
import { copyContents } from '../objects.ts';
import { type ChangeRecord, findUndone, type RepositoryChange, recordsInScope } from '../records.ts';
import { historyIn, movesRefs } from '../repository-change.ts';
import { bytesIn } from '../space.ts';
import { type Workplace, workplaceFor } from '../workplace.ts';
import { applyFiles } from './apply-files.ts';
import { planFiles } from './plan-files.ts';
import { applyRepository, planRepository } from './repository.ts';

// An undo is planned without touching the folder, saved with all that it needs and all that it replaces,
// and only then carried out. The next launch finishes one that was cut short.

/** A chosen file takes along the folders that came or went with it. */
function chooser(paths: string[] | undefined): (change: Change) => boolean {
  if (!paths) return () => true;
  const [chosen, around] = [new Set(paths), new Set(paths.flatMap(parentsOf))];
  return ({ path, before, after }) =>
    chosen.has(path) || (around.has(path) && isFolder(before ?? after) && !(before && after));
}

/** For single files, only their place in the index is put back, and only while no branch has moved. */
function partOf(change: RepositoryChange, { repository, folder }: Workplace, paths?: string[]): RepositoryChange[] {
  if (!paths) return [change];
  const chosen = paths.map((path) => relative(repository?.top ?? folder, join(folder, path)).replaceAll(sep, '/'));
  const staged = change.staged.filter(({ path }) => chosen.includes(path));
  return movesRefs(change) || staged.length === 0 ? [] : [{ ...change, staged }];
}

/** Gives what could not be put back, in words. */
export async function carryOutUndo(context: ChangesContext, undo: ChangeRecord): Promise<string[]> {
  const { records } = context;
  const place = workplaceFor(context, undo.folder);
  const { failed, stillInUse } = await applyFiles(place, undo.changes, records.objectsOf(undo));
  const left = new Set([...failed, ...stillInUse]);
  let { repository } = undo;
  if (repository && place.repository) {
    const histories = undo.reverts.map(({ id }) => historyIn(records.objectsOf({ ...undo, id })));
    await applyRepository(place.git, place.repository, repository, histories).catch((thrown) => {
      failed.push(`the branch and the index (${messageOf(thrown)})`);
      left.add(REPOSITORY);
      repository = undefined;
    });
  }
  const changes = undo.changes.filter(({ path }) => !left.has(path));
  const reverts = undo.reverts.map(({ id, paths }) => ({ id, paths: paths.filter((path) => !left.has(path)) }));
  records.save({ ...undo, changes, reverts, repository, isOpen: false }, await bytesIn(records.folderOf(undo)));
  return failed;
}

/** The caller holds the folder. Throws the reason if nothing can be done. */
export async function undoChanges(context: ChangesContext, request: ChangesScope & UndoRequest): Promise<UndoOutcome> {
  const { records } = context;
  const { workspaceId, conversation, paths } = request;
  const all = records.inConversation(request);
  const undoneIn = findUndone(all);
  const isChosen = chooser(paths);
  const sources = recordsInScope(all, request.id)
    .map((record) => ({
      record,
      changes: record.changes.filter((change) => isChosen(change) && !undoneIn(record).has(change.path)),
      inRepository: undoneIn(record).has(REPOSITORY) ? undefined : record.repository,
    }))
    .filter(({ changes, inRepository }) => changes.length > 0 || inRepository)
    .reverse();
  const folder = sources[0]?.record.folder;
  if (!folder) throw new Error('There is nothing left to undo.');
  if (sources.some(({ record }) => record.isEvicted)) throw new Error('The snapshot was removed to make room.');
  if ((await realpath(folder).catch(noop)) !== folder) throw new Error(`The folder ${folder} was moved or removed.`);

  const place = workplaceFor(context, folder);
  const { git, repository } = place;
  const key = { workspaceId, id: randomUUID() };
  const own = records.objectsOf(key);
  const stored = sources.map(({ record }) => records.objectsOf(record));
  const choices = new Map(request.choices);
  try {
    const histories = Map.groupBy(
      sources.flatMap(({ changes }) => changes),
      ({ path }) => path,
    );
    const { changes, clashes, merged } = await planFiles({ ...place, objects: [own, ...stored] }, histories, choices);
    const history = sources.flatMap(({ inRepository }) => (inRepository ? partOf(inRepository, place, paths) : []));
    const options = { isForced: choices.get(REPOSITORY) === 'replace', file: historyIn(own) };
    const isWanted = repository && history.length > 0 && choices.get(REPOSITORY) !== 'keep';
    const planned = isWanted ? await planRepository(git, repository, history, options) : undefined;
    if (planned === 'clash') return { clashes: [{ path: REPOSITORY, reason: 'edited' }, ...clashes] };
    if (clashes.length > 0) return { clashes };

    const targets = uniq(changes.flatMap(({ after }) => after?.oid ?? []));
    await copyContents(git, targets, stored, own);
    const done = new Set(changes.map(({ path }) => path));
    const reverts = sources.map(({ record, changes: reverted, inRepository }) => ({
      id: record.id,
      paths: [
        ...reverted.flatMap(({ path }) => (done.has(path) ? path : [])),
        ...(planned && inRepository && !paths ? [REPOSITORY] : []),
      ],
    }));
    const undo: ChangeRecord = {
      ...{ ...key, conversation, folder, changes, reverts, files: [], uncovered: [] },
      ...{ kind: 'undo', at: Date.now(), isOpen: true, repository: planned },
    };
    records.save(undo);
    return { id: undo.id, merged, failed: await carryOutUndo(context, undo) };
  } finally {
    if (!records.get(key)) await rm(records.folderOf(key), { recursive: true, force: true });
  }
}
