import { z } from 'zod';
import { method } from './method.ts';

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']),
});
export type Preferences = z.infer<typeof preferencesSchema>;

export const appMethods = {
  'app.setPreferences': method(preferencesSchema.partial()).returns(),
  'app.copy': method(z.string()).returns(),
  'app.quit': method(z.void()).returns(),
};

export type AppEvents = {
  /** A notification or a tray item was clicked. */
  'app.navigate': { route: string };
};

export type AppStates = {
  preferences: Preferences;
};
