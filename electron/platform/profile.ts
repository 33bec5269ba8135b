import { chmodSync, mkdirSync, readdirSync, realpathSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { app, dialog } from 'electron';
import { messageOf } from '#shared/result.ts';
import { UnreadableFileError } from '../storage/json-file.ts';

const DEFAULTS_WARNING =
  ' With defaults, all that this file set is reset, any limit on errands and their folders included.';

/** Makes the profile private and moves Chromium's own state into it. Gives its real path. */
export function enterProfile(folder: string): string {
  mkdirSync(join(folder, 'chromium'), { recursive: true });
  const profile = realpathSync(folder);
  chmodSync(join(profile, 'chromium'), 0o700);
  // A folder that already holds other things may be shared, so only what the app puts in it is made private.
  if (readdirSync(profile).length === 1) chmodSync(profile, 0o700);
  app.setPath('userData', join(profile, 'chromium'));
  return profile;
}

/** Says why the app cannot start. An unreadable settings file can be set aside, which keeps it. */
export async function offerRecovery(thrown: unknown): Promise<void> {
  const canSetAside = thrown instanceof UnreadableFileError;
  const { response } = await dialog.showMessageBox({
    type: 'error',
    message: `${app.name} cannot start`,
    detail: `${messageOf(thrown)}\n\nNothing has been changed or deleted.${canSetAside ? DEFAULTS_WARNING : ''}`,
    buttons: canSetAside ? ['Quit', 'Set the File Aside and Use Defaults'] : ['Quit'],
  });
  if (!canSetAside || response === 0) return;
  renameSync(thrown.file, `${thrown.file}.unreadable-${Date.now()}`);
  app.relaunch();
}
