import { upperFirst } from 'es-toolkit';
import { withoutMarks } from '#shared/markdown-marks.ts';
import type { Atom } from '#shared/worklyn/atom.ts';

const MAX_LINE_LENGTH = 200;

/** `crib_note` and `cribNote` are both "Crib note". */
export function inWords(name: string): string {
  return upperFirst(name.replace(/(?<=[a-z])(?=[A-Z])|_+/g, ' ').toLowerCase());
}

/** The first line that says something, without Markdown's marks. */
export function firstLine(text = ''): string {
  const line = /^.*[^\s#>*`~|=_-].*/m.exec(withoutMarks(text.slice(0, 5 * MAX_LINE_LENGTH)))?.[0] ?? '';
  return line.trim().slice(0, MAX_LINE_LENGTH).toWellFormed();
}

/** The line shown beside a title. A heading says little there, so the text under it comes first. */
export function previewOf(content = ''): string {
  return firstLine(content.slice(0, 5 * MAX_LINE_LENGTH).replace(/^#{1,6} .*/gm, '')) || firstLine(content);
}

/** Never empty. */
export function titleOf({ type, name, content }: Pick<Atom, 'type' | 'name' | 'content'>): string {
  const fromContent = (): string => (type === 'secret' ? '' : firstLine(content));
  return name?.trim() || fromContent() || `Untitled ${inWords(type).toLowerCase()}`;
}
