import type { Command } from '#renderer/app/feature.ts';
import type { Finding } from '#renderer/atoms/search/finder.tsx';
import { highlight } from '#renderer/replica/search/highlight.ts';
import { findTerm, fold, termsOf } from '#shared/fold.ts';

/** Those that have every word of `text`: in their label first, then with the help of their keywords. */
export function findCommands(commands: readonly Command[], text: string): Finding[] {
  const terms = termsOf(text);
  if (terms.length === 0 && text.trim()) return [];
  const hasAll = (words: string): boolean => terms.every((term) => !findTerm(fold(words), term).next().done);
  return commands
    .filter(({ label, keywords = '' }) => hasAll(`${label} ${keywords}`))
    .sort((a, b) => Number(hasAll(b.label)) - Number(hasAll(a.label)))
    .map(({ label, icon, run }) => ({ key: `command/${label}`, icon, name: highlight(label, terms), run }));
}
