import { memoize } from 'es-toolkit';

/** Making a formatter is slow, so each is made once, when first used. */
const formats = {
  time: { hour: 'numeric', minute: '2-digit' },
  day: { month: 'short', day: 'numeric' },
  date: { year: 'numeric', month: 'short', day: 'numeric' },
  full: { dateStyle: 'medium', timeStyle: 'short' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
const formatter = memoize((name: keyof typeof formats) => new Intl.DateTimeFormat(undefined, formats[name]));

type Moment = Date | string | number;

/** A server's bad date is shown as nothing, since a formatter would throw. */
export function formatDate(moment: Moment, form: keyof typeof formats = 'full'): string {
  const date = new Date(moment);
  return Number.isNaN(date.getTime()) ? '' : formatter(form).format(date);
}

/** The time if it is today, the day if it is this year, and else the date. It never goes stale on screen. */
export function formatWhen(moment: Moment): string {
  const [date, now] = [new Date(moment), new Date()];
  if (date.toDateString() === now.toDateString()) return formatDate(date, 'time');
  return formatDate(date, date.getFullYear() === now.getFullYear() ? 'day' : 'date');
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** `plural(2, 'edit')` is "2 edits". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}
