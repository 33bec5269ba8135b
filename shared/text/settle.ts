import { applyChanges, type TextChange } from './changes.ts';
import type { Clash } from './merge.ts';

export type Choice = 'kept' | 'other' | 'both';

/** Where a clash's kept passage is, in a text that may have been edited since. Nothing, unless that is certain. */
function locate(text: string, { before, kept, after }: Clash): number | undefined {
  if (text === kept) return 0;
  const surroundings = [
    [before, after],
    [before, ''],
    ['', after],
    ['', ''],
  ] as const;
  for (const [lead, tail] of surroundings) {
    const sought = lead + kept + tail;
    const found = text.indexOf(sought);
    if (sought && found >= 0 && found === text.lastIndexOf(sought)) return found + lead.length;
  }
  return undefined;
}

export const canLocate = (text: string, clash: Clash): boolean => locate(text, clash) !== undefined;

function bothOf({ kept, other }: Clash, separator: string): string {
  if (!kept.trim() || !other.trim()) return kept.trim() ? kept : other;
  return kept.trimEnd() + (/\n/.test(kept.trim() + other.trim()) ? separator : ' ') + other.trimStart();
}

/** The text with the chosen side of each clash. A side whose place is gone is added at the end, after `separator`. */
export function settleClashes(text: string, clashes: Clash[], choices: Choice[], separator: string): string {
  const changes: TextChange[] = [];
  let added = '';
  for (const [index, clash] of clashes.entries()) {
    if (choices[index] === 'kept') continue;
    const start = locate(text, clash);
    if (start === undefined || start < (changes.at(-1)?.end ?? 0)) {
      if (clash.other.trim()) added += separator + clash.other.trim();
      continue;
    }
    const chosen = choices[index] === 'both' ? bothOf(clash, separator) : clash.other;
    changes.push({ start, end: start + clash.kept.length, text: chosen });
  }
  return applyChanges(text, changes) + added;
}
