import { type ReactNode, useEffect } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { onEvent } from '#shared/ipc/client.ts';
import { Dialogs, startCreating } from './dialogs.tsx';
import { undoLast } from './edit/undo.ts';
import { LISTS } from './list/lists.ts';
import { atomIdIn, atomRoute } from './model/route.ts';
import { useReplica } from './use-replica.ts';

const CHORD_MS = 1500;

/** G, then a list's own key. */
function useGoToKeys(): void {
  useShortcut('g', () => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const list = LISTS.find(({ key }) => key === event.key);
      if (!list || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      navigate(`/list/${list.name}`);
    };
    window.addEventListener('keydown', onKeyDown, { capture: true, once: true, signal: AbortSignal.timeout(CHORD_MS) });
  });
}

function useFollowRenames(): void {
  const shownId = useWorkspace().id;
  useEffect(
    () =>
      onEvent('outbox.renamed', ({ workspaceId, was, id }) => {
        if (workspaceId === shownId && atomIdIn(location.hash) === was) navigate(atomRoute(id), { replace: true });
      }),
    [shownId],
  );
}

export function Background(): ReactNode {
  const replica = useReplica();
  useGoToKeys();
  useFollowRenames();
  useShortcut('c', () => startCreating(LISTS.find(({ name }) => location.hash === `#/list/${name}`)));
  useShortcut('mod+z', () => undoLast(replica));
  return <Dialogs />;
}
