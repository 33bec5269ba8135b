import { attempt, memoize } from 'es-toolkit';
import { useEffect, useEffectEvent } from 'react';
import { beforeQuit } from '#renderer/app/before-quit.ts';
import { keepPicture } from '#renderer/app/last-picture.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { ListQuery, ListWindow } from '#renderer/replica/api.ts';

// The replica does not change while the app is closed, so what was on screen at quit can be drawn before it has opened.

interface FirstScreen {
  route?: string;
  query?: string;
  list?: ListWindow;
}

const keyOf = (workspaceId: string): string => `first-screen-v1:${workspaceId}`;

/** The next launch of this kind opens it again, whichever the user has switched to. */
let launchedOnId: string | undefined;

/** It is taken out of storage as it is read, so that a start after a crash never finds an old one. */
const takeFirstScreen = memoize((workspaceId: string): FirstScreen => {
  launchedOnId ??= workspaceId;
  const [, stored] = attempt(() => JSON.parse(localStorage.getItem(keyOf(workspaceId)) ?? ''));
  localStorage.removeItem(keyOf(workspaceId));
  return stored ?? {};
});

/** Where the user left the app, if that was a list or home. */
export function firstRoute(workspaceId: string): string | undefined {
  return takeFirstScreen(workspaceId).route;
}

/** Gives `answer`, or until the first answer comes, what this query showed at the last quit. */
export function useFirstScreen(
  query: ListQuery,
  answer: ListWindow | undefined,
  isFiltered = false,
): ListWindow | undefined {
  const { id: workspaceId } = useWorkspace();
  const first = takeFirstScreen(workspaceId);
  const hasAnswer = answer !== undefined;
  const list = answer ?? (first.query === JSON.stringify(query) ? first.list : undefined);

  const save = useEffectEvent(async () => {
    const route = location.hash.slice(1);
    if (!list || list.offset > 0 || list.atoms.some(({ expiresAt }) => expiresAt)) return;
    localStorage.setItem(keyOf(workspaceId), JSON.stringify({ route, query: JSON.stringify(query), list }));
    if (workspaceId === launchedOnId && !isFiltered) keepPicture();
  });
  useEffect(() => beforeQuit(() => save()), []);
  useEffect(() => {
    if (hasAnswer) first.list = undefined;
  }, [hasAnswer, first]);

  return list;
}
