import { type Read, readAgain, useRead } from '#renderer/app/use-read.ts';
import type { ChangesScope, ChangesSummary, ChangesView, ShownFile } from '#shared/ipc/changes.ts';
import { call, onEvent } from '#shared/ipc/client.ts';

onEvent('changes.changed', ({ conversation }) => void readAgain(['changes', conversation]));

export function useChanges(scope: ChangesScope): Read<ChangesView | undefined> {
  return useRead(['changes', scope.conversation, 'view', scope.id], () => call('changes.view', scope));
}

export function useSummary(scope: ChangesScope): ChangesSummary | undefined {
  return useRead(['changes', scope.conversation, 'summary', scope.id], () => call('changes.summary', scope)).value;
}

export interface Seen {
  has(file: ShownFile): boolean;
  set(file: ShownFile, isSeen: boolean): void;
}

/** A file that changes again is no longer seen. */
const markOf = ({ path, before, after }: ShownFile): string => `${before?.oid} ${after?.oid} ${after?.mode} ${path}`;

export function useSeen(scope: ChangesScope): Seen {
  const { value, retry } = useRead(
    ['seen', scope.conversation],
    async () => new Set(await call('changes.seen', scope)),
  );
  return {
    has: (file) => value?.has(markOf(file)) ?? false,
    set: (file, isSeen) => void call('changes.markSeen', { ...scope, mark: markOf(file), isSeen }).then(retry),
  };
}
