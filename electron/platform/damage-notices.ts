import { debounce, isEqual, noop } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { Check } from '#shared/ipc/app.ts';
import type { DamageNotice } from '#shared/ipc/storage.ts';
import { onErase } from '../connections/on-erase.ts';
import type { Workspaces } from '../connections/workspace.ts';
import type { LocalHost } from '../local/host.ts';
import type { Platform } from '../services.ts';
import { damageEvents, eraseSetAside, writeReport } from '../storage/set-aside.ts';
import { listDamage, reportsIn } from '../storage/stores.ts';

const NAME = 'Stored data';
/** One read can set many records aside. */
const GATHER_MS = 50;

/** Tells the window, the desktop and `--status` of each store that was damaged, until the user dismisses that. */
export function announceDamage({ profile, ipc, desktop, control, log }: Platform, workspaces: Workspaces): void {
  const notices = createStore<DamageNotice[]>(() => []);
  function refresh(): void {
    const [before, now] = [notices.getState(), listDamage(profile)];
    if (!isEqual(before, now)) notices.setState(now, true);
    for (const { text } of now.filter(({ folder }) => !before.some((notice) => notice.folder === folder))) {
      log.error('damaged store set aside');
      desktop.notify({ title: 'Damaged data was set aside', body: text, route: '/settings' });
    }
  }
  const isListed = (folder: string): boolean => notices.getState().some((notice) => notice.folder === folder);

  refresh();
  damageEvents.on('setAside', debounce(refresh, GATHER_MS));
  workspaces.each((workspace) => onErase(workspace, () => eraseSetAside(workspace.folder)));
  ipc.publish('damage', notices);
  ipc.handle('damage.show', (folder) => void (isListed(folder) && desktop.showInFileManager(folder)));
  ipc.handle('damage.dismiss', (aside) => {
    for (const { folder, outcome } of isListed(aside) ? reportsIn(aside) : []) writeReport(folder, outcome, true);
    refresh();
  });
  control.addStatus(() => ({ damaged: listDamage(profile) }));
}

/** Reads every store whole, for Diagnostics and `--doctor`. */
export function addStoreChecks({ profile, control }: Pick<Platform, 'profile' | 'control'>, host: LocalHost): void {
  control.addChecks(async (): Promise<Check[]> => {
    // Opening it is what notices a missing database.
    if (host.isCreated) await host.open().catch(noop);
    const stores = await host.checkStores();
    const failed = [
      ...stores.flatMap(({ name, file, problem }) =>
        problem
          ? {
              detail: `${name} is damaged or unreadable (${problem}): ${file}`,
              remedy: 'Start the app again. It sets a damaged file aside, and keeps what can be read.',
            }
          : [],
      ),
      ...listDamage(profile).map(({ text, folder }) => ({
        detail: text,
        remedy: `Dismiss the notice in the window, or delete ${folder} once you no longer need it.`,
      })),
    ];
    if (failed.length > 0) return failed.map((check) => ({ name: NAME, ok: false, ...check }));
    return [{ name: NAME, ok: true, detail: `Every store is sound (${stores.length} checked).` }];
  });
}
