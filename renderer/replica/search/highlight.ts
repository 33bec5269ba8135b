import { withoutMarks } from '#shared/markdown-marks.ts';
import type { Highlighted } from '../api.ts';
import { findTerm, fold, isAscii, type Term } from './fold.ts';

const SNIPPET_CHARACTERS = 160;
const LEAD_CHARACTERS = 40;
/** A long text is searched piece by piece, since folding with positions is slow. */
const PIECE_CHARACTERS = 1000;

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

function firstMatch(text: string, terms: readonly Term[]): number {
  for (let start = 0; start < text.length; start += PIECE_CHARACTERS) {
    // Pieces reach from a space to well past the next piece's start, so no word is cut where it counts.
    const from = Math.max(text.lastIndexOf(' ', start), start - LEAD_CHARACTERS, 0);
    const piece = text.slice(from, start + PIECE_CHARACTERS + SNIPPET_CHARACTERS);
    const folded = fold(piece);
    if (terms.some((term) => !findTerm(folded, term).next().done)) {
      return from + (highlight(piece, terms).ranges[0]?.[0] ?? 0);
    }
  }
  return 0;
}

/** One line of `content` around its first match, without Markdown's marks. */
export function snippetOf(content: string, terms: readonly Term[]): Highlighted {
  const text = withoutMarks(content).replace(/\s+/g, ' ').trim();
  const match = firstMatch(text, terms);
  const boundary = (at: number): number => graphemes.segment(text).containing(at)?.index ?? text.length;
  const wordStart = text.indexOf(' ', match - LEAD_CHARACTERS) + 1;
  const lead = wordStart > 0 && wordStart <= match ? wordStart : boundary(match - LEAD_CHARACTERS / 2);
  const start = match <= LEAD_CHARACTERS ? 0 : lead;
  const end = boundary(start + SNIPPET_CHARACTERS);
  return highlight(`${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`, terms);
}
