import { type Change, type Clash, type Entry, kindOf } from '#shared/ipc/changes.ts';
import { isFolder, isKept, isSame, oidOf } from '../entries.ts';
import { mergeText } from '../merge-text.ts';
import { readContents, storeContents } from '../objects.ts';
import { startPace } from '../pace.ts';
import type { Workplace } from '../workplace.ts';
import { lookInto } from './disk.ts';

export type Choices = Map<string, 'keep' | 'replace'>;

export interface FilePlan {
  /** From what is there now to what is to be there. */
  changes: Change[];
  clashes: Clash[];
  merged: string[];
}

/** New contents go into the first of `objects`. */
type Place = Workplace & { objects: [string, ...string[]] };
const CLASH = Symbol('clash');
type Target = Entry | undefined | typeof CLASH;
const isKeptFile = (entry?: Entry): entry is Required<Entry> => entry?.oid !== undefined && kindOf(entry) === 'file';

async function revert(place: Place, now: Entry | undefined, { before, after }: Change): Promise<Target> {
  if (isSame(now, before)) return now;
  if (!isKept(before)) return CLASH;
  if (isSame(now, after)) return before;
  if (isFolder(now) && isFolder(before)) return now;
  if (isFolder(now) && isFolder(after)) return before;
  if (!isKeptFile(now) || !isKeptFile(before) || !isKeptFile(after)) return CLASH;
  const mode = now.mode === after.mode ? before.mode : now.mode;
  if (now.oid === after.oid) return { ...before, mode };
  if (before.oid === after.oid || before.oid === now.oid) return { ...now, mode };
  const [ours, base, theirs] = await readContents(place.git, [now.oid, after.oid, before.oid], place.objects);
  const bytes = ours && base && theirs && (await mergeText(place, { ours, base, theirs }));
  if (!bytes) return CLASH;
  await storeContents(place.git, place.objects[0], [bytes]);
  return { mode, size: bytes.length, oid: oidOf(bytes) };
}

/** Stores what is at each path now, and works out what is left once its changes, newest first, are taken out. */
export async function planFiles(place: Place, histories: Map<string, Change[]>, choices: Choices): Promise<FilePlan> {
  const look = lookInto(place.folder);
  const present = new Map<string, Entry | undefined>();
  async function* readPresent(): AsyncGenerator<Buffer> {
    const pace = startPace();
    for (const path of histories.keys()) {
      const { entry, bytes } = look(path);
      present.set(path, entry);
      if (bytes) yield bytes;
      if (pace.isDue()) await pace.rest();
    }
  }
  await storeContents(place.git, place.objects[0], readPresent());

  const plan: FilePlan = { changes: [], clashes: [], merged: [] };
  for (const [path, history] of histories) {
    const [now, original] = [present.get(path), history.at(-1)?.before];
    if (choices.get(path) === 'keep' || !isKept(original)) continue;
    let target: Target = isKept(now) ? now : CLASH;
    for (const change of history) if (target !== CLASH) target = await revert(place, target, change);
    if (target !== CLASH) {
      plan.changes.push({ path, before: now, after: target });
      if (target?.oid !== original?.oid) plan.merged.push(path);
    } else if (choices.get(path) === 'replace') plan.changes.push({ path, before: now, after: original });
    else plan.clashes.push({ path, reason: isKept(now) ? 'edited' : 'notKept' });
  }
  return plan;
}
