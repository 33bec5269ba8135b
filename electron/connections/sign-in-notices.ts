import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import type { Platform } from '../services.ts';
import type { Workspaces } from './workspace.ts';

const ROUTE = '/settings';
/** A server that refuses only some requests makes the sign-in come and go. */
const QUIET_MS = 3_600_000;

const signedOut = (all: WorkspaceSummary[]): WorkspaceSummary[] =>
  all.filter(({ credential }) => credential !== 'present');

const whatToDo = ({ label, credential }: WorkspaceSummary): string =>
  credential === 'locked' ? `Unlock the keyring for ${label}` : `Sign in to ${label} again`;

/** With the window closed, only the tray and a notification can say that errands have stopped coming. */
export function announceLostSignIns(
  { tray, desktop }: Pick<Platform, 'tray' | 'desktop'>,
  { store }: Workspaces,
): void {
  const announcedAt = new Map<string, number>();
  let lostBefore: string[] = [];
  const isNews = ({ id }: WorkspaceSummary): boolean =>
    !lostBefore.includes(id) && Date.now() - (announcedAt.get(id) ?? 0) > QUIET_MS;

  function announce(): void {
    const lost = signedOut(store.getState().all);
    tray.setSection('account', {
      mood: lost.length > 0 ? 'attention' : undefined,
      items: lost.map((workspace) => ({
        label: `${whatToDo(workspace)}…`,
        action: () => desktop.showWindow(ROUTE),
      })),
    });
    for (const workspace of lost.filter(isNews)) {
      announcedAt.set(workspace.id, Date.now());
      desktop.notify({
        title: whatToDo(workspace),
        body: 'Errands and sync wait until you do. Nothing is lost.',
        route: ROUTE,
      });
    }
    lostBefore = lost.map(({ id }) => id);
  }

  announce();
  store.subscribe(announce);
}
