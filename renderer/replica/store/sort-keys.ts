import { fold } from '#shared/fold.ts';
import { type Atom, type DueDate, dueDateOf } from '#shared/worklyn/atom.ts';

const NAME_KEY_CHARACTERS = 64;

/** A number that orders wall-clock times with no time zone. A date with no hour comes last in its day. */
export function dueKey({ year, month, day, hour = 24, minute = 0 }: DueDate): number {
  return (((year * 100 + month) * 100 + day) * 100 + hour) * 100 + minute;
}

/** 0 when there is no due date. */
export function dueKeyOf(atom: Atom): number {
  const due = dueDateOf(atom);
  return due ? dueKey(due) : 0;
}

/** One line that orders names by `<`, blind to case and accents. A number is led by its length, so 2 precedes 10. */
export function nameKeyOf({ name }: Atom): string {
  if (!name) return '';
  return fold(name.trim().slice(0, NAME_KEY_CHARACTERS))
    .replaceAll('\n', ' ')
    .replace(/\d{1,9}/g, (digits) => digits.length + digits);
}
