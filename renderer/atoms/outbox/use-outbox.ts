import { throttle } from 'es-toolkit';
import { useEffect } from 'react';
import { mainState } from '#renderer/app/main-state.ts';
import { type Read, readAgain, useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { call, onEvent } from '#shared/ipc/client.ts';
import type { TextVersion } from '#shared/outbox/edit.ts';
import type { OutboxCounts, UnsentItem } from '#shared/outbox/unsent.ts';

const READ_AT_MOST_EVERY_MS = 200;

/** Repeats the reads whose key starts with `outbox` whenever the outbox changes. */
export function OutboxWatch(): null {
  useEffect(
    () =>
      onEvent(
        'outbox.changed',
        throttle(() => readAgain(['outbox']), READ_AT_MOST_EVERY_MS),
      ),
    [],
  );
  return null;
}

export function useOutboxCount<Name extends keyof OutboxCounts>(name: Name): OutboxCounts[Name] | undefined {
  const { id } = useWorkspace();
  return mainState(({ outbox }) => outbox[id]?.[name]);
}

/** Refused items come first. */
export function useUnsent(limit: number): Read<UnsentItem[]> {
  const { id: workspaceId } = useWorkspace();
  return useRead(['outbox', 'unsent', limit], () => call('outbox.list', { workspaceId, limit }));
}

/** The changes to this atom, or directly under it, that will not go until the user acts. Refused ones come first. */
export function useStuck(atomId: string): UnsentItem[] {
  const { id: workspaceId } = useWorkspace();
  const refused = useOutboxCount('refused');
  const read = async (): Promise<UnsentItem[]> => (refused ? call('outbox.stuck', { workspaceId, atomId }) : []);
  return useRead(['outbox', 'stuck', atomId, refused], read).value ?? [];
}

export function useConflicts(): TextVersion[] {
  const { id: workspaceId } = useWorkspace();
  const count = useOutboxCount('conflicts');
  return (
    useRead(['conflicts', count], async () => (count ? call('outbox.conflicts', { workspaceId }) : [])).value ?? []
  );
}
