import { throttle } from 'es-toolkit';
import { useEffect, useState } from 'react';
import { mainState } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useLoaded } from '#renderer/ui/use-loaded.ts';
import { call, onEvent } from '#shared/ipc/client.ts';
import type { TextVersion } from '#shared/outbox/edit.ts';
import type { OutboxCounts, UnsentItem } from '#shared/outbox/unsent.ts';

const RELOAD_EVERY_MS = 200;

export function useOutboxCount<Name extends keyof OutboxCounts>(name: Name): OutboxCounts[Name] | undefined {
  const { id } = useWorkspace();
  return mainState(({ outbox }) => outbox[id]?.[name]);
}

/** Moves when the outbox changes, a few times a second at most. */
export function useOutboxRevision(): number {
  const [revision, setRevision] = useState(0);
  useEffect(
    () =>
      onEvent(
        'outbox.changed',
        throttle(() => setRevision((last) => last + 1), RELOAD_EVERY_MS),
      ),
    [],
  );
  return revision;
}

/** Refused items come first. */
export function useUnsent(limit: number): { value?: UnsentItem[]; error?: string } {
  const { id: workspaceId } = useWorkspace();
  return useLoaded(() => call('outbox.list', { workspaceId, limit }), [limit, useOutboxRevision()]);
}

export function useConflicts(): TextVersion[] {
  const { id: workspaceId } = useWorkspace();
  const count = useOutboxCount('conflicts');
  return useLoaded(async () => (count ? call('outbox.conflicts', { workspaceId }) : []), [count]).value ?? [];
}
