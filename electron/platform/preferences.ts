import { join } from 'node:path';
import { nativeTheme } from 'electron';
import { type Preferences, preferencesSchema } from '#shared/ipc/app.ts';
import type { Ipc, Unsubscribe } from '../services.ts';
import { openJsonFile } from '../storage/json-file.ts';
import { setStartAtLogin } from './autostart.ts';
import { keepAwakeOnMains } from './power.ts';

export function startPreferences(profile: string, ipc: Ipc): void {
  const preferences = openJsonFile(join(profile, 'preferences.json'), {
    version: 1,
    schema: preferencesSchema,
    initial: { theme: 'system', startAtLogin: false, stayAwakeOnMains: false },
  });
  let allowSleep: Unsubscribe | undefined;

  function apply({ theme, stayAwakeOnMains }: Preferences): void {
    nativeTheme.themeSource = theme;
    allowSleep?.();
    allowSleep = stayAwakeOnMains ? keepAwakeOnMains() : undefined;
  }

  apply(preferences.getState());
  preferences.subscribe(apply);
  ipc.publish('preferences', preferences);
  ipc.handle('app.setPreferences', (change) => {
    if (change.startAtLogin !== undefined) setStartAtLogin(profile, change.startAtLogin);
    preferences.update(change);
  });
}
