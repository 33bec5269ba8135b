import { join } from 'node:path';
import { onErase } from '../../connections/on-erase.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { eraseSetAsideWith } from '../../storage/set-aside.ts';
import { type DraftStore, openDraftStore } from './store.ts';

/** Drafts are kept here because Chromium writes its own storage late, and a crash takes the last minute of it. */
export function serveDrafts(
  { profile, ipc, lifecycle }: Pick<Platform, 'profile' | 'ipc' | 'lifecycle'>,
  workspaces: Pick<Workspaces, 'each'>,
): void {
  const file = join(profile, 'drafts.sqlite');
  let opened: DraftStore | undefined;
  // Opened on first use, so that a file which will not open stops nothing else.
  const store = (): DraftStore => (opened ??= openDraftStore(file));
  const erase = (matches: (key: string) => boolean): void =>
    ipc.emit('drafts.erased', { keys: store().erase(matches) });

  ipc.handle('drafts.all', () => store().all());
  ipc.handle('drafts.set', ({ key, text }) => store().set(key, text));
  ipc.handle('drafts.adopt', (drafts) => store().adopt(drafts));
  ipc.handle('drafts.eraseUnder', (folder) => erase((key) => key.includes(`:${folder}/`)));
  workspaces.each((workspace) =>
    onErase(workspace, () => {
      erase((key) => key.startsWith(`${workspace.id}:`));
      eraseSetAsideWith(file, `${workspace.id}:`);
    }),
  );

  lifecycle.askBeforeQuit(() =>
    opened?.flush().ok === false ? 'A draft could not be saved to the disk, and quitting loses it.' : undefined,
  );
  lifecycle.onQuit(() => void opened?.flush());
}
