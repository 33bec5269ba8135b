import type { Database } from '@sqlite.org/sqlite-wasm';
import { indexedForm, type Term, tokensOf } from '#shared/fold.ts';
import type { IndexedText, Watermark } from '../store/store.ts';

/** Ranking costs time for each match, so a word that is nearly everywhere is ranked among its latest matches only. */
const MAX_RANKED = 400;

export interface TextIndex {
  /** Empties an index that was made from another store. */
  open(seed: number): Watermark;
  update(added: IndexedText[], removedSerials: number[], watermark: Watermark): void;
  /** Serials, best first. `types` are the catalog's codes. */
  find(terms: Term[], types: number[] | undefined, limit: number): number[];
}

/** Fewer, wider merges take about 40% off the first indexing. */
const SCHEMA = `
  DROP TABLE IF EXISTS texts;
  CREATE VIRTUAL TABLE texts USING fts5(name, body, content='', contentless_delete=1, tokenize='ascii', prefix='1 2 3');
  INSERT INTO texts(texts, rank) VALUES ('hashsize', 8000000), ('automerge', 16), ('crisismerge', 32);`;

/** No word holds this sign, so no search for a word finds the token. */
const typeToken = (type: number): string => `§${type}`;

/** A name that has the very words, then one that has their beginnings, then any text that has. */
function tiersOf(terms: Term[]): string[] {
  const words = terms.map((term) => `"${tokensOf(term)}"`);
  const prefixes = terms.map((term, at) => (term.isUnspaced ? words[at] : `${words[at]}*`)).join(' ');
  return [`name: (${words.join(' ')})`, `name: (${prefixes})`, `(${prefixes})`];
}

/** FTS5 over names and content. It holds no text, only which serials have which words. */
export function createTextIndex(database: Database): TextIndex {
  const save = ({ seed, nextSerial, retiredCount }: Watermark): void => {
    database.exec('REPLACE INTO watermark VALUES (1, ?, ?, ?)', { bind: [seed, nextSerial, retiredCount] });
  };
  return {
    open(seed) {
      database.exec(`
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -8000; PRAGMA secure_delete = FAST;
        CREATE TABLE IF NOT EXISTS watermark (format INTEGER PRIMARY KEY, seed, nextSerial, retiredCount);`);
      const stored = database.selectObject('SELECT seed, nextSerial, retiredCount FROM watermark WHERE format = 1');
      if (stored?.seed === seed) return { ...stored } as unknown as Watermark;
      const empty = { seed, nextSerial: 0, retiredCount: 0 };
      database.transaction(() => {
        database.exec(SCHEMA);
        save(empty);
      });
      return empty;
    },

    update(added, removedSerials, watermark) {
      const rows = added.map(([serial, type, name, content]) => [
        serial,
        indexedForm(name),
        `${indexedForm(content)} ${typeToken(type)}`,
      ]);
      // One statement each: a call into WebAssembly for every row would cost more than the indexing.
      database.transaction(() => {
        database.exec('DELETE FROM texts WHERE rowid IN (SELECT value FROM json_each(?))', {
          bind: [JSON.stringify(removedSerials)],
        });
        database.exec(
          'INSERT INTO texts(rowid, name, body) SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(CAST(? AS TEXT))',
          { bind: [new TextEncoder().encode(JSON.stringify(rows))] },
        );
        save(watermark);
      });
    },

    find(terms, types, limit) {
      const ofType = types ? ` AND (${types.map((type) => `"${typeToken(type)}"`).join(' OR ')})` : '';
      const found = new Set<number>();
      for (const tier of new Set(tiersOf(terms))) {
        if (found.size >= limit) break;
        const serials = database.selectValues(
          `SELECT rowid FROM (SELECT rowid, bm25(texts, 8, 1) AS score FROM texts(?) ORDER BY rowid DESC LIMIT ?)
           ORDER BY score, rowid DESC LIMIT ?`,
          [tier + ofType, Math.max(MAX_RANKED, limit), limit],
        );
        for (const serial of serials) found.add(Number(serial));
      }
      return [...found].slice(0, limit);
    },
  };
}
