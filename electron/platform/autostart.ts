import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { app } from 'electron';
import { desktopEntry } from './desktop-entry.ts';

export function setStartAtLogin(profile: string, openAtLogin: boolean): void {
  // An AppImage runs from a mount that is gone after a reboot.
  const path = process.env.APPIMAGE ?? process.execPath;
  const args = [
    ...(app.isPackaged ? [] : [app.getAppPath()]),
    ...(app.commandLine.hasSwitch('no-sandbox') && process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    '--hidden',
    `--profile=${profile}`,
  ];
  if (process.platform !== 'linux') {
    // Windows joins the arguments with spaces; macOS takes none.
    app.setLoginItemSettings({ openAtLogin, path, args: args.map((argument) => `"${argument}"`) });
    return;
  }
  const profileKey = createHash('sha256').update(profile).digest('hex').slice(0, 8);
  const entry = join(app.getPath('appData'), 'autostart', `worklyn-companion-${profileKey}.desktop`);
  if (openAtLogin) writeFileSync(entry, desktopEntry(app.name, [path, ...args]));
  else rmSync(entry, { force: true });
}

/** A macOS login item cannot pass `--hidden`. */
export function wasOpenedAtLogin(): boolean {
  return process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
}
