import { isEqual } from 'es-toolkit';
import { create } from 'zustand';
import type { CalendarDay } from '#renderer/replica/api.ts';
import { dayOf } from './model/due.ts';

/** A timer stands still while the computer sleeps, and knows nothing of a change of time zone. */
const LONGEST_WAIT_MS = 600_000;

/** The day on this computer's calendar. It turns over at midnight. */
export const useToday = create<CalendarDay>((set, get) => {
  let timer: number | undefined;

  function check(): void {
    const today = dayOf(new Date());
    if (!isEqual(today, get())) set(today);
    wait();
  }

  function wait(): void {
    clearTimeout(timer);
    timer = window.setTimeout(check, Math.min(LONGEST_WAIT_MS, new Date().setHours(24, 0, 0, 0) - Date.now()));
  }

  window.addEventListener('focus', check);
  wait();
  return dayOf(new Date());
});
