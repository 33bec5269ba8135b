import { z } from 'zod';
import { applyChanges, changesBetween, type TextChange, wouldJoin } from './changes.ts';

const CONTEXT_CHARACTERS = 60;
const GIST_WORDS = 12;
const GIST_CHARACTERS = 200;

/** A passage that both sides changed. The merged text holds `kept`, between `before` and `after`. */
export const clashSchema = z.object({ before: z.string(), kept: z.string(), other: z.string(), after: z.string() });
export type Clash = z.infer<typeof clashSchema>;

export interface Merged {
  text: string;
  clashes: Clash[];
}

/** `from` and `to` leave out the spaces at its edges, which neighbouring changes may share. */
interface SidedChange extends TextChange {
  isMine: boolean;
  from: number;
  to: number;
}

function changesOf(base: string, text: string, isMine: boolean): SidedChange[] {
  return changesBetween(base, text).map((change) => {
    const old = base.slice(change.start, change.end);
    const words = old.trim();
    const from = change.start + (words ? old.length - old.trimStart().length : 0);
    return { ...change, isMine, from, to: from + words.length };
  });
}

/** Groups the changes that touch the same words, or insert at the same point. */
function groupByPlace(changes: SidedChange[]): SidedChange[][] {
  const groups: SidedChange[][] = [];
  let reach = 0;
  for (const change of changes.toSorted((one, other) => one.from - other.from || one.to - other.to)) {
    const group = groups.at(-1);
    if (group && (change.from < reach || change.to === group[0]?.from)) group.push(change);
    else groups.push([change]);
    reach = Math.max(reach, change.to);
  }
  return groups;
}

/** Puts one passage after the other, with a space where their words would run together. */
function joinPassages(first: string, second: string): string {
  return wouldJoin(first.at(-1), second[0]) ? `${first} ${second}` : first + second;
}

const wordsOf = (passage: string): string[] => passage.trim().split(/\s+/);

/** Enough of a passage to know it again. */
export const gistOf = (passage: string): string =>
  [...wordsOf(passage).slice(0, GIST_WORDS).join(' ')].slice(0, GIST_CHARACTERS).join('');

/** Whether a change removed its words only because an earlier clash set them aside. */
function setsAside(base: string, { from, to }: SidedChange, gists: string[]): boolean {
  if (from === to || gists.length === 0) return false;
  const removed = base.slice(from, to);
  const spaced = ` ${wordsOf(removed).join(' ')} `;
  return gists.some((gist) => gist === gistOf(removed) || spaced.includes(` ${gist} `));
}

/** What stands for both sides' changes of one place, unless they clash. */
function reconcile(
  base: string,
  group: SidedChange[],
  mine: string,
  theirs: string,
  gists: string[],
): string | undefined {
  if (group.every(({ isMine }) => !isMine)) return theirs;
  if (mine === theirs || group.every(({ isMine }) => isMine)) return mine;
  if (group.every(({ from, to }) => from === to)) return joinPassages(theirs, mine);
  if (group.every(({ text }) => text.trim() === '')) return mine.trim() ? '' : mine;
  // Typing on in a passage that lost a clash adds only its new words. Bringing it back would start the next clash.
  const winner = group.find((change) => setsAside(base, change, gists));
  if (!winner) return undefined;
  const standing = winner.isMine ? mine : theirs;
  const added = group.flatMap(({ isMine, text }) => (isMine !== winner.isMine && text.trim()) || []);
  return added.reduce(joinPassages, standing.trimEnd()) + standing.slice(standing.trimEnd().length);
}

/**
 * Merges two texts that both began as `base`. Where both changed the same words, the text holds mine, and a clash
 * holds theirs. What both inserted at one point is all kept, theirs first.
 * `setAside` has the gists of the passages that unsettled clashes took out of their text.
 */
export function mergeTexts(base: string, mine: string, theirs: string, setAside: string[] = []): Merged {
  if (theirs === base || theirs === mine) return { text: mine, clashes: [] };
  if (mine === base) return { text: theirs, clashes: [] };
  // With nothing in common, these are two texts and not two edits of one.
  if (base === '') return { text: mine, clashes: [{ before: '', kept: mine, other: theirs, after: '' }] };

  const pieces: string[] = [];
  const clashing: { start: number; kept: string; other: string }[] = [];
  let [length, at] = [0, 0];
  const add = (piece: string): void => {
    if (piece === '') return;
    const spaced = wouldJoin(pieces.at(-1)?.at(-1), piece[0]) ? ` ${piece}` : piece;
    pieces.push(spaced);
    length += spaced.length;
  };
  for (const group of groupByPlace([...changesOf(base, theirs, false), ...changesOf(base, mine, true)])) {
    const start = group.reduce((least, change) => Math.min(least, change.start), base.length);
    const end = group.reduce((most, change) => Math.max(most, change.end), 0);
    const [own, others] = [group.filter(({ isMine }) => isMine), group.filter(({ isMine }) => !isMine)];
    const [kept, other] = [applyChanges(base, own, start, end), applyChanges(base, others, start, end)];
    const agreed = reconcile(base, group, kept, other, setAside);
    add(base.slice(at, start));
    add(agreed ?? kept);
    if (agreed === undefined) clashing.push({ start: length - kept.length, kept, other });
    at = Math.max(at, end);
  }
  add(base.slice(at));

  const text = pieces.join('');
  // A cut through a character leaves half of it, which no server would store.
  const context = (start: number, end: number): string =>
    text.slice(Math.max(0, start), end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  const clashes = clashing.map(({ start, kept, other }): Clash => {
    const end = start + kept.length;
    const [before, after] = [context(start - CONTEXT_CHARACTERS, start), context(end, end + CONTEXT_CHARACTERS)];
    return { before, kept, other, after };
  });
  return { text, clashes };
}
