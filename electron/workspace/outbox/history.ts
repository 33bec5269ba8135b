import { sumBy } from 'es-toolkit';
import type { DraftPatch, TextField, TextVersion } from '#shared/outbox/edit.ts';
import { changesBetween, commonPrefixLength } from '#shared/text/changes.ts';
import type { Database } from '../../storage/database.ts';

const HISTORY_LIMIT_BYTES = 256 * 2 ** 20;
const ROW_BYTES = 100;
const SHOWN_VERSIONS = 500;
const DAY_MS = 24 * 60 * 60_000;
/** A pause this long ends a sitting. */
const SITTING_GAP_MS = 10 * 60_000;
const COLUMNS = 'id, atomId, atomType, field, text, origin, at, noteId';

const LATEST = 'SELECT id, text, origin, at FROM history WHERE atomId = ? AND field = ? ORDER BY id DESC LIMIT 1';
const INSERT = `INSERT INTO history (atomId, atomType, field, origin, at, isOpen, noteId, text)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;
/** Of the versions from before `?3`, keeps the last of each period of `?4` milliseconds. */
const THIN = `DELETE FROM history WHERE atomId = ?1 AND field = ?2 AND at < ?3 AND NOT isOpen AND id NOT IN (
  SELECT max(id) FROM history WHERE atomId = ?1 AND field = ?2 AND at < ?3 GROUP BY CAST(at / ?4 AS INTEGER))`;
const THINNING = [
  { olderThanMs: 2 * DAY_MS, periodMs: DAY_MS },
  { olderThanMs: 30 * DAY_MS, periodMs: 7 * DAY_MS },
];
const FILE_BYTES = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size';
const PRUNE = `DELETE FROM history WHERE NOT isOpen AND id IN (
  SELECT id FROM (SELECT id, sum(octet_length(text) + ${ROW_BYTES}) OVER (ORDER BY id DESC) AS total FROM history)
  WHERE total > ?)`;

type AtomName = Pick<DraftPatch, 'id' | 'type'>;

/** The earlier versions of each text that was edited on this computer. */
export interface History {
  /** One sitting makes one version, unless much is deleted in it: then the text from before that is kept too. */
  recordEdit(atom: AtomName, field: TextField, base: string, text: string): void;
  /** `text` is the whole of what was written elsewhere, and `noteId` the note that keeps its clashing passages. */
  recordConflict(atom: AtomName, field: TextField, text: string, noteId?: string): void;
  versionsOf(atomId: string): TextVersion[];
  /** Conflicts that the user has not dismissed. */
  conflicts(): TextVersion[];
  countConflicts(): number;
  dismissConflict(id: number): void;
  rename(was: string, id: string): void;
}

/** More than a correction: a few sentences, or most of a short text. */
function deletesMuch(before: string, after: string): boolean {
  const deleted = sumBy(
    changesBetween(before, after),
    ({ start, end, text }) => end - start - commonPrefixLength(before.slice(start, end), text),
  );
  return deleted >= 200 || (deleted >= 8 && deleted > before.length / 2);
}

export function openHistory(database: Database, limitBytes = HISTORY_LIMIT_BYTES, now = Date.now): History {
  const select = (where: string, ...values: string[]): TextVersion[] =>
    database.all(`SELECT ${COLUMNS} FROM history WHERE ${where} ORDER BY id DESC LIMIT ${SHOWN_VERSIONS}`, ...values);
  // Each run checks the size with its first write, and then once per sixteenth of the limit.
  let bytesUntilPrune = 0;

  function add(
    { id, type }: AtomName,
    field: TextField,
    text: string,
    origin: TextVersion['origin'],
    noteId?: string,
  ): void {
    // The window shows every version, and must never show a secret's value.
    if (type === 'secret' && field === 'content') return;
    database.run(INSERT, id, type, field, origin, now(), Number(origin === 'conflict'), noteId ?? null, text);
    bytesUntilPrune -= text.length + ROW_BYTES;
    if (bytesUntilPrune > 0) return;
    if (Number(database.value(FILE_BYTES)) > limitBytes) database.run(PRUNE, limitBytes);
    bytesUntilPrune = limitBytes / 16;
  }

  return {
    recordEdit(atom, field, base, text) {
      const last = database.get<TextVersion>(LATEST, atom.id, field);
      const isSameSitting = last?.origin === 'typed' && now() - last.at < SITTING_GAP_MS;
      if (isSameSitting && text !== '' && !deletesMuch(last.text, text) && !deletesMuch(base, text)) {
        database.run('DELETE FROM history WHERE id = ?', last.id);
      } else {
        for (const { olderThanMs, periodMs } of THINNING)
          database.run(THIN, atom.id, field, now() - olderThanMs, periodMs);
        if (base !== '' && base !== last?.text) add(atom, field, base, 'replaced');
      }
      if (text !== '') add(atom, field, text, 'typed');
    },
    recordConflict: (atom, field, text, noteId) => add(atom, field, text, 'conflict', noteId),
    versionsOf: (atomId) => select('atomId = ?', atomId),
    conflicts: () => select('isOpen'),
    countConflicts: () => database.value<number>('SELECT count(*) FROM history WHERE isOpen') ?? 0,
    dismissConflict: (id) => void database.run('UPDATE history SET isOpen = 0 WHERE id = ?', id),
    rename: (was, id) => void database.run('UPDATE history SET atomId = ? WHERE atomId = ?', id, was),
  };
}
