import { mainState } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { States } from '#shared/ipc/table.ts';

const UNKNOWN = { revision: 0, unreadCount: 0, unread: [] };

/** The unread mail of the workspace on screen, newest first. It is there offline too. */
export function useInbox(): States['inbox'][string] {
  const { id } = useWorkspace();
  return mainState(({ inbox }) => inbox[id] ?? UNKNOWN);
}
