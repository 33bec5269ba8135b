import type { CalendarDay } from '#renderer/replica/api.ts';
import { formatDate } from '#renderer/ui/format.ts';
import type { DueDate } from '#shared/worklyn/atom.ts';

const DAY_MS = 86_400_000;
const NEAR_DAYS = ['Yesterday', 'Today', 'Tomorrow'];

export function dayOf(date: Date): CalendarDay {
  return { year: date.getFullYear(), month: date.getMonth() + 1, day: date.getDate() };
}

/** Counted on the calendar, where a day is a day even when the clocks change. */
export function daysBetween(from: CalendarDay, to: CalendarDay): number {
  return (Date.UTC(to.year, to.month - 1, to.day) - Date.UTC(from.year, from.month - 1, from.day)) / DAY_MS;
}

export function formatDue(due: DueDate, today: CalendarDay): string {
  const date = new Date(due.year, due.month - 1, due.day, due.hour ?? 12, due.minute ?? 0);
  const day = NEAR_DAYS[daysBetween(today, due) + 1] ?? formatDate(date, due.year === today.year ? 'day' : 'date');
  return due.hour === undefined ? day : `${day}, ${formatDate(date, 'time')}`;
}
