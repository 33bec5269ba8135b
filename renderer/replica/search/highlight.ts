import { findTerm, fold, isAscii, type Term } from '#shared/fold.ts';
import { withoutMarks } from '#shared/markdown-marks.ts';
import type { Highlighted } from '#shared/worklyn/replica-reader.ts';

const SNIPPET_CHARACTERS = 160;
const LEAD_CHARACTERS = 40;
/** A long text is searched piece by piece, since folding with positions is slow. */
const PIECE_CHARACTERS = 1000;
/** Marks are taken only from this much on each side of a match: all of a long text would stall each keystroke. */
const CONTEXT_CHARACTERS = 2000;

const graphemes = new Intl.Segmenter();

type Range = [number, number];

/** Folds a grapheme at a time, and gives for each folded unit the range that it came from. */
function foldWithSources(text: string): { folded: string; sourceOf(at: number): Range } {
  if (isAscii(text)) return { folded: fold(text), sourceOf: (at) => [at, at + 1] };
  const sources: Range[] = [];
  let folded = '';
  for (const { segment, index } of graphemes.segment(text)) {
    folded += fold(segment);
    while (sources.length < folded.length) sources.push([index, index + segment.length]);
  }
  return { folded, sourceOf: (at) => sources[at]! };
}

export function highlight(text: string, terms: readonly Term[]): Highlighted {
  const { folded, sourceOf } = foldWithSources(text);
  const matches = terms.flatMap((term) =>
    Array.from(findTerm(folded, term), (at): Range => [sourceOf(at)[0], sourceOf(at + term.text.length - 1)[1]]),
  );
  const ranges: Range[] = [];
  for (const [start, end] of matches.sort((a, b) => a[0] - b[0])) {
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else ranges.push([start, end]);
  }
  return { text, ranges };
}

/** A space a little before `at`, so that a cut there leaves the end of no word to pass for a beginning. */
function cutBefore(text: string, at: number): number {
  const from = Math.max(0, at - LEAD_CHARACTERS);
  return from > 0 ? from + Math.max(0, text.slice(from, at).search(/\s/)) : 0;
}

function firstMatch(text: string, terms: readonly Term[]): number | undefined {
  for (let start = 0; start < text.length; start += PIECE_CHARACTERS) {
    // Pieces reach from a space to well past the next piece's start, so no word is cut where it counts.
    const from = cutBefore(text, start);
    const piece = text.slice(from, start + PIECE_CHARACTERS + SNIPPET_CHARACTERS);
    const folded = fold(piece);
    if (terms.some((term) => !findTerm(folded, term).next().done)) {
      return from + (highlight(piece, terms).ranges[0]?.[0] ?? 0);
    }
  }
  return undefined;
}

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** One line of `content` around its first match, without Markdown's marks. */
export function snippetOf(content: string, terms: readonly Term[]): Highlighted {
  const found = firstMatch(content, terms);
  const [from, to] = [cutBefore(content, (found ?? 0) - CONTEXT_CHARACTERS), (found ?? 0) + CONTEXT_CHARACTERS];
  const context = content.slice(from, to).toWellFormed();
  const plain = oneLine(withoutMarks(context));
  const inPlain = firstMatch(plain, terms);
  // A match in a link's address would leave with the marks.
  const keepsMarks = found !== undefined && inPlain === undefined;
  const text = keepsMarks ? oneLine(context) : plain;
  const match = (keepsMarks ? firstMatch(text, terms) : inPlain) ?? 0;
  const boundary = (at: number): number => graphemes.segment(text).containing(at)?.index ?? text.length;
  const wordStart = text.indexOf(' ', match - LEAD_CHARACTERS) + 1;
  const lead = wordStart > 0 && wordStart <= match ? wordStart : boundary(match - LEAD_CHARACTERS / 2);
  const start = match <= LEAD_CHARACTERS ? 0 : lead;
  const end = boundary(start + SNIPPET_CHARACTERS);
  const [before, after] = [from + start > 0, end < text.length || to < content.length].map((isCut) =>
    isCut ? '…' : '',
  );
  return highlight(`${before}${text.slice(start, end)}${after}`, terms);
}
