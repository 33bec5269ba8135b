import { LCS } from 'node-diff3';

/** Replaces the old text from `start` up to `end` with `text`. */
export interface TextChange {
  start: number;
  end: number;
  text: string;
}

interface Piece {
  text: string;
  start: number;
}

/** In scripts that put no spaces between words, each character counts as a word. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Thai', 'Lao', 'Khmer', 'Myanmar'].map((name) => `\\p{scx=${name}}`);
const LETTER = `[[\\p{L}\\p{N}\\p{M}_]--[[${UNSPACED.join('')}]--\\p{sc=Inherited}]]`;
const IS_LETTER = new RegExp(LETTER, 'v');
const WORDS = new RegExp(`${LETTER}+|\\S(?:[\\p{M}\\p{Emoji_Modifier}]|\\u200d\\S)*`, 'gv');
const LINES = /\S.*/g;
const SENTENCES = /[^\s.!?。！？][^\n.!?。！？]*/g;
/** Each pass matches what it can, and leaves the gaps to the next. */
const PASSES = [LINES, SENTENCES, WORDS, WORDS];
/** A comparison costs as much as its pairs of equal words. Past this many for each word, only unique words are used. */
const PAIRS_PER_WORD = 30;

/** Whether `left` and `right` would run together into one word, or one character. */
export function wouldJoin(left = '', right = ''): boolean {
  return /[\udc00-\udfff]/.test(right) || (IS_LETTER.test(left) && IS_LETTER.test(right));
}

export function commonPrefixLength(one: string, other: string): number {
  const shorter = Math.min(one.length, other.length);
  let length = 0;
  while (length < shorter && one.charCodeAt(length) === other.charCodeAt(length)) length++;
  return length;
}

/** The one change that covers every difference. */
function spanOfWords(before: string, after: string): TextChange {
  const splits = (inBefore: number, inAfter: number): boolean =>
    wouldJoin(before[inBefore - 1], before[inBefore]) || wouldJoin(after[inAfter - 1], after[inAfter]);
  let start = commonPrefixLength(before, after);
  while (start > 0 && splits(start, start)) start--;
  const growth = after.length - before.length;
  let end = before.length;
  while (end > start && end + growth > start && before[end - 1] === after[end + growth - 1]) end--;
  while (end < before.length && splits(end, end + growth)) end++;
  return { start, end, text: after.slice(start, end + growth) };
}

/** The pieces that both texts hold in the same order, as pairs. */
function matches(before: string, after: string, pattern: RegExp): [Piece, Piece][] {
  const counts = new Map<string, [number, number]>();
  const split = (whole: string, side: 0 | 1): Piece[] =>
    Array.from(whole.matchAll(pattern), ({ 0: text, index }) => {
      const count = counts.get(text) ?? [0, 0];
      count[side]++;
      counts.set(text, count);
      return { text, start: index };
    });
  const all = [split(before, 0), split(after, 1)] as const;
  const pairs = counts.values().reduce((sum, [old, now]) => sum + old * now, 0);
  const usesAll = pattern === WORDS && pairs <= PAIRS_PER_WORD * (all[0].length + all[1].length);
  const isUsed = ({ text }: Piece): boolean => usesAll || Boolean(counts.get(text)?.every((count) => count === 1));
  const [old, now] = [all[0].filter(isUsed), all[1].filter(isUsed)];

  const found: [Piece, Piece][] = [];
  const textsOf = (pieces: Piece[]): string[] => pieces.map(({ text }) => text);
  for (let link = LCS(textsOf(old), textsOf(now)); link.chain; link = link.chain) {
    found.push([old[link.buffer1index] as Piece, now[link.buffer2index] as Piece]);
  }
  return found.reverse();
}

function* compare(whole: string, after: string, offset: number, pass: number): Generator<TextChange> {
  if (whole === after) return;
  const { start, end, text } = spanOfWords(whole, after);
  const pattern = PASSES[pass];
  if (!pattern || start === end || text === '') {
    yield { start: offset + start, end: offset + end, text };
    return;
  }
  const before = whole.slice(start, end);
  let [oldAt, nowAt] = [0, 0];
  for (const [old, now] of matches(before, text, pattern)) {
    yield* compare(before.slice(oldAt, old.start), text.slice(nowAt, now.start), offset + start + oldAt, pass + 1);
    [oldAt, nowAt] = [old.start + old.text.length, now.start + now.text.length];
  }
  yield* compare(before.slice(oldAt), text.slice(nowAt), offset + start + oldAt, pass + 1);
}

/** What turns `before` into `after`, in order and in whole words. Its time grows with their length, not its square. */
export function changesBetween(before: string, after: string): TextChange[] {
  return [...compare(before, after, 0, 0)];
}

/** The passage of `before` from `start` to `end`, with `changes` made in it. */
export function applyChanges(before: string, changes: TextChange[], start = 0, end = before.length): string {
  let [passage, at] = ['', start];
  for (const change of changes) {
    passage += before.slice(at, change.start) + change.text;
    at = change.end;
  }
  return passage + before.slice(at, end);
}

/** Where a caret belongs after `changes`. It stays in front of text that is inserted right at it. */
export function movePosition(position: number, changes: TextChange[]): number {
  let shift = 0;
  for (const { start, end, text } of changes) {
    if (position <= start) break;
    if (position < end) return start + shift + Math.min(position - start, text.length);
    shift += text.length - (end - start);
  }
  return position + shift;
}
