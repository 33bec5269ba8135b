import type { Desktop } from '../services.ts';

const MAX_NOTIFICATIONS_AT_ONCE = 5;

type Notice = Parameters<Desktop['notify']>[0];

/** One notification for each notice, or `summary` alone when they would flood the desktop. */
export function announce(
  desktop: Pick<Desktop, 'notify'>,
  workspaceId: string,
  notices: Notice[],
  summary: Notice,
): void {
  const shown = notices.length > MAX_NOTIFICATIONS_AT_ONCE ? [summary] : notices;
  for (const notice of shown) desktop.notify({ ...notice, workspaceId });
}
