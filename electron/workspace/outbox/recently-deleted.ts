import { join } from 'node:path';
import { attempt, maxBy } from 'es-toolkit';
import { DELETED_KEPT_DAYS, type DeletedAtom, type DeletedItem, deletedAtomSchema } from '#shared/outbox/deleted.ts';
import { openDatabase } from '../../storage/database.ts';
import { isDelete, isRestore, isUnsent, pathsOf } from './item.ts';
import type { Queue } from './queue.ts';

const KEPT_MS = DELETED_KEPT_DAYS * 24 * 3_600_000;
const SCHEMA = `
  CREATE TABLE deleted (id TEXT PRIMARY KEY, at INTEGER NOT NULL, atom TEXT NOT NULL);
  CREATE INDEX deletedByTime ON deleted (at)`;
/** The outbox and the feed both name a delete, in either order. The later time is when it took effect. */
const NOTE = `
  INSERT INTO deleted VALUES (?, ?, ?)
  ON CONFLICT (id) DO UPDATE SET at = excluded.at, atom = excluded.atom WHERE excluded.at >= at`;
const ATOMS = { table: 'deleted', column: 'atom', schema: deletedAtomSchema };

/** The server keeps a deleted tree but lists it nowhere, so this remembers the roots that can be restored. */
export interface RecentlyDeleted {
  note(atoms: DeletedAtom[]): void;
  /** Newest first. It can name an atom that has since been restored elsewhere. */
  list(limit: number): DeletedItem[];
  find(id: string): DeletedAtom | undefined;
  erase(): void;
  close(): void;
}

export function openRecentlyDeleted(folder: string, queue: Queue, now: () => number = Date.now): RecentlyDeleted {
  const database = openDatabase(join(folder, 'deleted.sqlite'), [SCHEMA]);

  function write(noted: DeletedAtom[], forgottenIds: string[]): void {
    if (noted.length + forgottenIds.length === 0) return;
    database.transaction(() => {
      for (const id of forgottenIds) database.run('DELETE FROM deleted WHERE id = ?', id);
      for (const atom of noted) {
        database.run(NOTE, atom.id, atom.at, JSON.stringify(atom));
      }
      database.run('DELETE FROM deleted WHERE at < ?', now() - KEPT_MS);
    }, 'light');
  }

  const stopFollowing = queue.onChange(({ put }) => {
    const edits = put.filter((item) => item.kind === 'edit');
    const deleted = edits.flatMap(({ deletes, patch, refusal }) =>
      deletes && !refusal ? { ...deletes, id: patch.id } : [],
    );
    // A delete that was refused removed nothing.
    const undone = edits.filter((edit) => (isDelete(edit) ? edit.refusal : isRestore(edit) && !isUnsent(edit)));
    // A restore can be answered while a later delete of the same atom waits.
    const isDeletedAgain = ({ patch, seq }: (typeof edits)[number]): boolean =>
      queue.editsOf(patch.id).some((edit) => edit.seq > seq && isDelete(edit));
    // The edit itself is saved, so a full disk must not fail it here. The feed names the atom again later.
    attempt(() =>
      write(
        deleted,
        undone.filter((edit) => !isDeletedAgain(edit)).map(({ patch }) => patch.id),
      ),
    );
  });

  function withRestore(atom: DeletedAtom): DeletedItem {
    const edits = queue.editsOf(atom.id).filter((edit) => pathsOf(edit).includes('deleted'));
    const last = maxBy(edits, ({ seq }) => seq);
    const restore = last && isRestore(last) ? last : undefined;
    return { ...atom, isRestoring: restore !== undefined && !restore.refusal, refusal: restore?.refusal?.reason };
  }

  return {
    note: (atoms) => write(atoms, []),
    list: (limit) =>
      database.json(ATOMS, 'WHERE at >= ? ORDER BY at DESC LIMIT ?', now() - KEPT_MS, limit).map(withRestore),
    find: (id) => database.json(ATOMS, 'WHERE id = ?', id)[0],
    erase() {
      database.run('DELETE FROM deleted');
      database.eraseDeleted();
    },
    close() {
      stopFollowing();
      database.close();
    },
  };
}
