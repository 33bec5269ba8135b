import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt, uniq } from 'es-toolkit';
import type { DamageNotice } from '#shared/ipc/storage.ts';
import { messageOf } from '#shared/result.ts';
import { findDamage, markSuspect, peek } from './integrity.ts';
import { MADE_SUFFIX, reportsOf, setRecordAside } from './set-aside.ts';

/** The profile also holds folders that agents write in, whose databases are not ours. */
const STORE_FOLDERS = ['.', 'irene', 'local', 'local/irene', 'workspaces/*', 'workspaces/*/cache'];

/** A store that is not named here is still checked. `records` are its columns of JSON. */
const KNOWN: Record<string, { name: string; records?: string[]; advice?: string }> = {
  'outbox.sqlite': {
    name: 'The outbox',
    records: ['items.item', 'sent.message'],
    advice: 'Changes that were not yet sent may be missing: check your latest ones.',
  },
  'errands.db': { name: 'The errand journal', records: ['runs.record'], advice: 'No errand will run again.' },
  'inbox.sqlite': { name: 'The saved inbox', records: ['messages.message'] },
  'lost.sqlite': { name: 'The list of items that the server lost', records: ['lost.item'] },
  'deleted.sqlite': { name: 'The list of recently deleted items' },
  'changes.sqlite': {
    name: 'The record of what errands changed',
    records: ['records.record'],
    advice: 'Some earlier turns may no longer be shown or undone.',
  },
  'drafts.sqlite': { name: 'The store of drafts' },
  'cache.sqlite': { name: 'The list of cached files' },
  'worklyn.sqlite': { name: 'The local workspace’s database', records: ['atoms.body'] },
  'irene.sqlite': { name: 'The local Irene’s database', records: ['records.json'] },
  'journal.json': { name: 'The Irene journal' },
};

const nameOf = (file: string): string => KNOWN[basename(file)]?.name ?? `The store ${basename(file)}`;

function find(profile: string, pattern: string): string[] {
  const patterns = STORE_FOLDERS.map((folder) => `${folder}/${pattern}`);
  return globSync(patterns, { cwd: profile }).map((path) => join(profile, path));
}

/** What has been set aside and not dismissed. Reports that say the same of one store are told once. */
export function listDamage(profile: string): DamageNotice[] {
  return find(profile, 'damaged/*').flatMap((aside) => {
    const file = join(dirname(dirname(aside)), basename(aside));
    const outcomes = uniq(reportsOf(file).map(({ outcome }) => outcome));
    const text = [nameOf(file), outcomes.join(' It also '), KNOWN[basename(file)]?.advice].filter(Boolean).join(' ');
    return outcomes.length > 0 ? { folder: aside, text } : [];
  });
}

export function reportsIn(aside: string): ReturnType<typeof reportsOf> {
  return reportsOf(join(dirname(dirname(aside)), basename(aside)));
}

/** The texts in the store's columns of JSON that are not JSON. */
export function unreadableRecords(file: string): string[] {
  return peek(file, (connection) =>
    (KNOWN[basename(file)]?.records ?? []).flatMap((place) => {
      const [table = '', column = ''] = place.split('.');
      if (!connection.prepare('SELECT 1 FROM pragma_table_info(?) WHERE name = ?').get(table, column)) return [];
      const sql = `SELECT CAST(${column} AS TEXT) AS text FROM ${table} WHERE NOT json_valid(${column})`;
      return connection
        .prepare(sql)
        .all()
        .map(({ text }) => String(text));
    }),
  );
}

function checkStore(file: string): string | undefined {
  if (!existsSync(file)) return 'the file is missing';
  if (file.endsWith('.json')) return void JSON.parse(new TextDecoder().decode(readFileSync(file)));
  const damage = findDamage(file, true);
  const records = damage ? [] : unreadableRecords(file);
  // Only the local workspace has somewhere to get a record back from.
  if (damage || (records.length > 0 && basename(file) === 'worklyn.sqlite')) markSuspect(file);
  for (const text of records) setRecordAside(file, text);
  return damage;
}

export interface StoreCheck {
  file: string;
  name: string;
  problem: string | undefined;
}

/** Reads every store whole, which takes long: call it outside the main process. */
export function checkStores(profile: string): StoreCheck[] {
  const made = find(profile, `*${MADE_SUFFIX}`).map((mark) => mark.slice(0, -MADE_SUFFIX.length));
  return uniq([...find(profile, '*.{sqlite,db,json}').filter(existsSync), ...made]).map((file) => {
    const [thrown, damage] = attempt(() => checkStore(file));
    return { file, name: nameOf(file), problem: thrown ? messageOf(thrown) : (damage ?? undefined) };
  });
}
