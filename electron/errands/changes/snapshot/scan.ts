import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { attempt } from 'es-toolkit';
import { kindOf, REPOSITORY } from '#shared/ipc/changes.ts';
import { entriesOf } from '../../../agents/confinement/files.ts';
import type { Pace } from '../pace.ts';
import type { Root } from './ignored.ts';
import { type Row, type Skipped, stampOf } from './rows.ts';

// Git would leave out empty folders, most permissions and the files of nested repositories, so the app walks the folder.

const MAX_ENTRIES = 500_000;
/** A file can be written twice within one tick of the disk's clock. Some disks count in steps of two seconds. */
const TICK_MS = { fine: 50, coarse: 2050 };

export interface ScanRules {
  root: Root;
  /** It is tracked, or was in the last snapshot, so no ignore rule applies. */
  isKnown(path: string): boolean;
  /** Why it stays out whatever the rules say now. */
  reasonToSkip(path: string): Skipped[1] | undefined;
  findIgnored(paths: string[], root: Root): Promise<Set<string>>;
  enterRepository(path: string): Promise<Root>;
  pace: Pace;
}

export interface Scan {
  /** None has an `oid` yet. */
  rows: Row[];
  skipped: Skipped[];
  /** The rows whose stamp could miss a write that comes next. */
  recent: Set<Row>;
}

function factsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

/** Some sandboxes guard the name `.git` with an empty file or folder. */
function isEmpty(file: string): boolean {
  const facts = factsOf(file);
  return facts?.isDirectory() ? entriesOf(file).length === 0 : !facts?.size;
}

/** Lists all that is in `folder`. It follows no link, and never enters a `.git`. */
export async function scanFolder(folder: string, rules: ScanRules): Promise<Scan> {
  const { rows, skipped, recent }: Scan = { rows: [], skipped: [], recent: new Set() };
  const begun = Date.now();
  const folders = [{ path: '', root: rules.root }];
  const unknown: { path: string; facts: Stats; root: Root }[] = [];

  function accept(path: string, facts: Stats, root: Root): void {
    if (kindOf(facts) === 'folder') {
      rows.push([path, facts.mode, 0, 0, '']);
      folders.push({ path, root });
      return;
    }
    const row: Row = [path, facts.mode, facts.size, stampOf(facts), ''];
    rows.push(row);
    if (facts.ctimeMs > begun - (facts.ctimeMs % 10 === 0 ? TICK_MS.coarse : TICK_MS.fine)) recent.add(row);
  }

  async function list(parent: string, outer: Root): Promise<void> {
    const [fault, names] = attempt<string[], Error>(() => readdirSync(`${folder}/${parent}`));
    if (!names && !parent) throw fault;
    if (!names) return void skipped.push([parent, 'notKept', 0]);
    const isRepository = names.includes(REPOSITORY) && !isEmpty(`${folder}/${parent}/${REPOSITORY}`);
    const root = parent && isRepository ? await rules.enterRepository(parent) : outer;
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      if (name === REPOSITORY && !isRepository) continue;
      const path = parent ? `${parent}/${name}` : name;
      const facts = factsOf(`${folder}/${path}`);
      const reason = name === REPOSITORY ? 'repository' : rules.reasonToSkip(path);
      if (!facts || !kindOf(facts)) skipped.push([path, 'notKept', 0]);
      else if (reason) skipped.push([path, reason, reason === 'repository' ? 0 : stampOf(facts)]);
      else if (rules.isKnown(path)) accept(path, facts, root);
      else unknown.push({ path, facts, root });
      if (index % 64 === 0 && rules.pace.isDue()) await rules.pace.rest();
    }
    if (rows.length + unknown.length > MAX_ENTRIES) throw new Error('The folder holds more than 500,000 files.');
  }

  while (folders.length > 0) {
    for (let next = folders.pop(); next; next = folders.pop()) await list(next.path, next.root);
    for (const [root, found] of Map.groupBy(unknown.splice(0), (each) => each.root)) {
      const paths = found.map(({ path }) => path);
      const ignored = await rules.findIgnored(paths, root);
      for (const { path, facts } of found) {
        if (ignored.has(path)) skipped.push([path, 'ignored', stampOf(facts)]);
        else accept(path, facts, root);
      }
    }
  }
  return { rows, skipped, recent };
}
