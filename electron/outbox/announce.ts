import type { Desktop } from '../services.ts';

const MAX_NOTIFICATIONS_AT_ONCE = 5;

type Notice = Parameters<Desktop['notify']>[0];

/** One notification for each notice, or `summary` alone when they would flood the desktop. */
export function announce(desktop: Pick<Desktop, 'notify'>, notices: Notice[], summary: Notice): void {
  for (const notice of notices.length > MAX_NOTIFICATIONS_AT_ONCE ? [summary] : notices) desktop.notify(notice);
}
