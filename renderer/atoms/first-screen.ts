import { throttle } from 'es-toolkit';
import { useEffect } from 'react';
import { beforeQuit } from '#renderer/app/before-quit.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { ListQuery, ListWindow } from '#renderer/replica/api.ts';
import { call } from '#shared/ipc/client.ts';
import type { FirstScreen } from '#shared/ipc/replica.ts';

// The replica does not change while the app is closed, so the list that was on screen can be drawn before it has opened.

const KEEP_EVERY_MS = 1000;
/** More than a row shows. */
const KEPT_CHARACTERS = 1000;

let first: FirstScreen | undefined;
/** What has yet to be kept, by workspace. `undefined` when no list is on screen. */
const unkept = new Map<string, FirstScreen | undefined>();

async function keepNow(): Promise<void> {
  const calls = Array.from(unkept, ([workspaceId, screen]) => call('replica.keepFirstScreen', { workspaceId, screen }));
  unkept.clear();
  // It only saves time, so a full disk or a sign-out is nothing to report.
  await Promise.allSettled(calls);
}
const keepSoon = throttle(keepNow, KEEP_EVERY_MS, { edges: ['trailing'] });

function keep(workspaceId: string, screen: FirstScreen | undefined): void {
  unkept.set(workspaceId, screen);
  keepSoon();
}

/** Gives the route that the user left the app on, if that was a list or home. Call it before anything renders. */
export async function loadFirstScreen(): Promise<string | undefined> {
  beforeQuit(keepNow);
  first = await call('replica.firstScreen');
  return first?.route;
}

/** Version 0.1.0 kept the screen, and so some of the user's text, in `localStorage`. */
export function eraseOldFirstScreens(): void {
  for (const key of Object.keys(localStorage))
    if (/^(first-screen|last-picture)-v1/.test(key)) localStorage.removeItem(key);
}

/** Gives `answer`, or until the first answer comes, what this query showed when the app last ran. */
export function useFirstScreen(query: ListQuery, answer: ListWindow | undefined): ListWindow | undefined {
  const { id: workspaceId } = useWorkspace();
  // The limit follows the list's height, which is not known before it is drawn.
  const key = JSON.stringify([workspaceId, { ...query, limit: undefined }]);
  useEffect(() => {
    if (!answer) return;
    first = undefined;
    const atoms = answer.atoms.map((atom) => ({ ...atom, content: atom.content?.slice(0, KEPT_CHARACTERS) }));
    const willHold = answer.offset === 0 && !atoms.some(({ expiresAt }) => expiresAt);
    keep(workspaceId, { route: location.hash.slice(1), key, list: willHold ? { ...answer, atoms } : undefined });
  }, [workspaceId, key, answer]);
  useEffect(() => () => keep(workspaceId, undefined), [workspaceId]);
  return answer ?? (first?.key === key ? first.list : undefined);
}
