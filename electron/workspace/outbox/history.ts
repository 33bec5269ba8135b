import type { DraftPatch, TextField, TextVersion } from '#shared/outbox/edit.ts';
import type { Database } from '../../storage/database.ts';

const HISTORY_LIMIT_BYTES = 256 * 2 ** 20;
const ROW_BYTES = 100;
const SHOWN_VERSIONS = 500;
const COLUMNS = 'id, atomId, atomType, field, text, origin, at';

const LATEST = 'SELECT id, text, origin FROM history WHERE atomId = ? AND field = ? ORDER BY id DESC LIMIT 1';
const INSERT = 'INSERT INTO history (atomId, atomType, field, origin, at, isOpen, text) VALUES (?, ?, ?, ?, ?, ?, ?)';
const FILE_BYTES = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size';
const PRUNE = `DELETE FROM history WHERE NOT isOpen AND id IN (
  SELECT id FROM (SELECT id, sum(octet_length(text) + ${ROW_BYTES}) OVER (ORDER BY id DESC) AS total FROM history)
  WHERE total > ?)`;

/** Patches have no base version, so a write can still cross another. This is where such text is found again. */
export interface History {
  record(atom: Pick<DraftPatch, 'id' | 'type'>, field: TextField, text: string, origin: TextVersion['origin']): void;
  versionsOf(atomId: string): TextVersion[];
  /** Conflicts that the user has not dismissed. */
  conflicts(): TextVersion[];
  countConflicts(): number;
  dismissConflict(id: number): void;
  rename(was: string, id: string): void;
}

export function openHistory(database: Database, limitBytes = HISTORY_LIMIT_BYTES): History {
  const select = (where: string, ...values: string[]): TextVersion[] =>
    database.all(`SELECT ${COLUMNS} FROM history WHERE ${where} ORDER BY id DESC LIMIT ${SHOWN_VERSIONS}`, ...values);
  // Each run checks the size with its first write, and then once per sixteenth of the limit.
  let bytesUntilPrune = 0;

  return {
    record({ id, type }, field, text, origin) {
      const previous = database.get<TextVersion>(LATEST, id, field);
      if (text === '' || (previous?.text === text && origin !== 'conflict')) return;
      // Typing on at the end loses nothing, so it needs no version of its own.
      if (origin === 'typed' && previous?.origin === 'typed' && text.startsWith(previous.text)) {
        database.run('DELETE FROM history WHERE id = ?', previous.id);
      }
      database.run(INSERT, id, type, field, origin, Date.now(), Number(origin === 'conflict'), text);
      bytesUntilPrune -= text.length + ROW_BYTES;
      if (bytesUntilPrune > 0) return;
      if (Number(database.value(FILE_BYTES)) > limitBytes) database.run(PRUNE, limitBytes);
      bytesUntilPrune = limitBytes / 16;
    },
    versionsOf: (atomId) => select('atomId = ?', atomId),
    conflicts: () => select('isOpen'),
    countConflicts: () => database.value<number>('SELECT count(*) FROM history WHERE isOpen') ?? 0,
    dismissConflict: (id) => void database.run('UPDATE history SET isOpen = 0 WHERE id = ?', id),
    rename: (was, id) => void database.run('UPDATE history SET atomId = ? WHERE atomId = ?', id, was),
  };
}
