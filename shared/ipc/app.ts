import { z } from 'zod';
import { method } from './method.ts';

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']),
  startAtLogin: z.boolean(),
  stayAwakeOnMains: z.boolean(),
});
export type Preferences = z.infer<typeof preferencesSchema>;

/** One line of Diagnostics. */
export interface Check {
  name: string;
  ok: boolean;
  detail: string;
  remedy?: string;
}

export const appMethods = {
  'app.setPreferences': method(preferencesSchema.partial()).returns(),
  'app.diagnose': method(z.void()).returns<Check[]>(),
  'app.showLogs': method(z.void()).returns(),
  'app.copy': method(z.string()).returns(),
  /** The answer to `app.quitting`. */
  'app.readyToQuit': method(z.object({ isSaved: z.boolean() })).returns(),
  'app.quit': method(z.void()).returns(),
};

export type AppEvents = {
  /** A notification, a tray item or a menu item was clicked. */
  'app.navigate': { route: string; workspaceId?: string };
  'app.quitting': undefined;
};

export type AppStates = {
  preferences: Preferences;
  about: { version: string; profile: string };
};
