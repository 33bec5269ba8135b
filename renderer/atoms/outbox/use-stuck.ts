import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useLoaded } from '#renderer/ui/use-loaded.ts';
import { call } from '#shared/ipc/client.ts';
import type { UnsentItem } from '#shared/outbox/unsent.ts';
import { useOutboxCount, useOutboxRevision } from './use-outbox.ts';

/** The changes to this atom, or directly under it, that will not go until the user acts. Refused ones come first. */
export function useStuck(atomId: string): UnsentItem[] {
  const { id: workspaceId } = useWorkspace();
  const refused = useOutboxCount('refused');
  const revision = useOutboxRevision();
  const load = async (): Promise<UnsentItem[]> => (refused ? call('outbox.stuck', { workspaceId, atomId }) : []);
  return useLoaded(load, [atomId, refused, refused && revision]).value ?? [];
}
