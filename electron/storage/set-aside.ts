import { hash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeFileSync } from 'atomically';
import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';

const COPY = 'copy-';
const REPORT = 'report.json';
const reportSchema = z.object({ version: z.literal(1), outcome: z.string(), isDismissed: z.boolean() });

/** Says `setAside` when what is set aside has changed. */
export const damageEvents = new EventEmitter<{ setAside: [] }>();

/** Each store keeps what was damaged beside itself, in `damaged/<its name>/<one folder for each time>`. */
const asideFolderOf = (file: string): string => join(dirname(file), 'damaged', basename(file));

function makeFolder(file: string, name: string): string {
  const folder = join(asideFolderOf(file), name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Copies the store as it is, with its log. Gives the folder that holds the copy. */
export function copyAside(file: string): string {
  // A copy with no report is left from a repair that failed, and so never replaced the store.
  const root = asideFolderOf(file);
  for (const name of existsSync(root) ? readdirSync(root) : []) {
    if (name.startsWith(COPY) && !existsSync(join(root, name, REPORT))) rmSync(join(root, name), { recursive: true });
  }
  const folder = makeFolder(file, COPY + new Date().toISOString().replaceAll(':', '-'));
  for (const part of [file, `${file}-wal`].filter(existsSync)) {
    copyFileSync(part, join(folder, basename(part)), constants.COPYFILE_FICLONE);
  }
  return folder;
}

/** `outcome` continues a sentence that begins with the store's name. */
export function writeReport(folder: string, outcome: string, isDismissed = false): void {
  writeFileSync(join(folder, REPORT), JSON.stringify({ version: 1, outcome, isDismissed }, null, 2), { mode: 0o600 });
  damageEvents.emit('setAside');
}

/** A report with no copy of the store. */
export function reportAbout(file: string, outcome: string): void {
  writeReport(makeFolder(file, `report-${Date.now()}`), outcome);
}

/** Beside a store that holds the only copy of something, this file says that the store has been made. */
export const MADE_SUFFIX = '-made';

export const wasMade = (file: string): boolean => existsSync(file) || existsSync(file + MADE_SUFFIX);

export function markMade(file: string): void {
  if (!existsSync(file + MADE_SUFFIX)) writeFileSync(file + MADE_SUFFIX, '', { mode: 0o600 });
}

export function reportIfMissing(file: string): void {
  if (wasMade(file) && !existsSync(file)) writeReport(copyAside(file), 'was missing, so a new one was started.');
}

/** The folder is named by the text, so a record is reported once however often it is read. */
export function setRecordAside(file: string, text: string): void {
  const folder = makeFolder(file, `record-${hash('sha256', text).slice(0, 16)}`);
  if (existsSync(join(folder, REPORT))) return;
  writeFileSync(join(folder, 'record.txt'), text, { mode: 0o600 });
  writeReport(folder, 'held a record that cannot be read. It was set aside, and the rest is in use.');
}

/** The store's reports that the user has not dismissed. */
export function reportsOf(file: string): { folder: string; outcome: string }[] {
  const root = asideFolderOf(file);
  return (existsSync(root) ? readdirSync(root) : []).flatMap((name) => {
    const path = join(root, name, REPORT);
    const report = existsSync(path) ? parseJson(readFileSync(path, 'utf8'), reportSchema) : undefined;
    return report && !report.isDismissed ? { folder: dirname(path), outcome: report.outcome } : [];
  });
}

/** Erases those of the store's damaged copies and records that hold `text`. */
export function eraseSetAsideWith(file: string, text: string): void {
  const root = asideFolderOf(file);
  for (const folder of (existsSync(root) ? readdirSync(root) : []).map((name) => join(root, name))) {
    const holdsText = readdirSync(folder).some((name) => readFileSync(join(folder, name)).includes(text));
    if (holdsText) rmSync(folder, { recursive: true });
  }
  damageEvents.emit('setAside');
}

/** For every store in `folder`. */
export function eraseSetAside(folder: string): void {
  rmSync(join(folder, 'damaged'), { recursive: true, force: true });
  damageEvents.emit('setAside');
}
