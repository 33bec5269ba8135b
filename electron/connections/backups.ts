import { join } from 'node:path';
import { createStore } from 'zustand/vanilla';
import type { States } from '#shared/ipc/table.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { BACKUPS_FOLDER } from '../local/backups/layout.ts';
import type { LocalHost } from '../local/host.ts';
import type { Platform } from '../services.ts';

/** Soon enough for an app that is only ever open briefly, and off the start-up path. */
const FIRST_BACKUP_MS = 30_000;
const BACKUP_EVERY_MS = 60 * 60_000;

/** Backs the local workspace up by itself, and when Settings asks. */
export function startBackups(
  { ipc, log, desktop, control, profile }: Pick<Platform, 'ipc' | 'log' | 'desktop' | 'control' | 'profile'>,
  host: LocalHost,
): void {
  const state = createStore<States['backups']>(() => ({ all: [], bytes: 0 }));
  const refresh = (): Promise<void> => host.listBackups().then(state.setState, () => log.warn('backups not listed'));

  async function perform(work: Promise<void>): Promise<Result> {
    const result = await work.then(
      () => success(),
      (thrown) => failure('failed', messageOf(thrown)),
    );
    if (result.ok) state.setState({ problem: undefined });
    await refresh();
    return result;
  }

  async function backUpByItself(): Promise<void> {
    if (!host.store.getState().address) return;
    const result = await perform(host.backUp('automatic'));
    if (result.ok) return;
    log.error('backup failed');
    if (!state.getState().problem) {
      desktop.notify({ title: 'The local workspace was not backed up', body: result.error, route: '/settings' });
    }
    state.setState({ problem: result.error });
  }

  let timer: NodeJS.Timeout | undefined;
  function schedule(delayMs: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      schedule(BACKUP_EVERY_MS);
      void backUpByItself();
    }, delayMs).unref();
  }
  function onStarted(): void {
    schedule(FIRST_BACKUP_MS);
    void refresh();
  }
  if (host.store.getState().address) onStarted();
  host.store.subscribe(({ address }, before) => address && address !== before.address && onStarted());

  ipc.publish('backups', state);
  ipc.handle('backups.create', () => perform(host.backUp('manual')));
  ipc.handle('backups.restore', (id) => perform(host.restore(id)));
  ipc.handle('backups.showFolder', () => desktop.showInFileManager(join(profile, BACKUPS_FOLDER)));
  control.addChecks(() => {
    const { problem } = state.getState();
    return problem
      ? [{ name: 'Backups', ok: false, detail: problem, remedy: 'Choose Back up now, under Settings.' }]
      : [];
  });
}
