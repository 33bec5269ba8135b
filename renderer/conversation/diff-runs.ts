import { structuredPatch } from 'diff';
import type { FileDiff } from '#shared/conversation/events.ts';

/** The comparison's time grows with the square of this. Past it, the old text is shown as replaced whole. */
const MOST_CHANGED_LINES = 1000;

/** Neighbouring lines that were added (+), removed (-) or kept (a space), each after its sign. `gap` stands for more. */
export interface DiffRun {
  sign: string;
  lines: string[];
}

function signed(sign: string, text: string): string[] {
  return text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line)
    : [];
}

export function runsOf({ oldText, newText }: FileDiff): DiffRun[] {
  const before = oldText ?? '';
  const patch = structuredPatch('', '', before, newText, '', '', { context: 3, maxEditLength: MOST_CHANGED_LINES });
  const hunks = patch?.hunks.map(({ lines }) => lines) ?? [[...signed('-', before), ...signed('+', newText)]];
  const runs: DiffRun[] = [];
  for (const lines of hunks) {
    if (runs.length > 0) runs.push({ sign: 'gap', lines: [] });
    for (const line of lines) {
      const sign = line.charAt(0);
      // "No newline at end of file" would be said of nearly every edit, since most give only a part of their file.
      if (sign === '\\') continue;
      if (runs.at(-1)?.sign !== sign) runs.push({ sign, lines: [] });
      runs.at(-1)?.lines.push(`${sign} ${line.slice(1).replace(/\r$/, '')}`);
    }
  }
  return runs;
}
