import { posix, win32 } from 'node:path';
import { uniq } from 'es-toolkit';

export type Environment = Record<string, string>;

/** What programs are run for the user with. `home` and `profile` are real paths. */
export interface User {
  home: string;
  profile: string;
  env: Environment;
}

/** The app's credentials and switches, and what `npm start` adds: `npm_config_prefix` alone disables nvm. */
const OURS = /^(WORKLYN_|IRENE_|COMPANION_|ELECTRON_)/i;
const FROM_NPM = /^npm_/;

/** What an agent may inherit. Windows ignores the case of names, so there they are all put in capitals. */
export function inheritable(env: NodeJS.ProcessEnv, platform = process.platform): Environment {
  const kept = Object.entries(env).flatMap(([name, value]) =>
    value === undefined || OURS.test(name) || FROM_NPM.test(name)
      ? []
      : [[platform === 'win32' ? name.toUpperCase() : name, value]],
  );
  // Otherwise a `.cmd` shim would prefer a `node` kept in the errand's folder.
  if (platform === 'win32') kept.push(['NODEFAULTCURRENTDIRECTORYINEXEPATH', '1']);
  return Object.fromEntries(kept);
}

/** Relative entries are dropped: they would find programs in the errand's folder. */
export function splitPath(list: string | undefined, platform = process.platform): string[] {
  const { delimiter, isAbsolute } = platform === 'win32' ? win32 : posix;
  const entries = (list ?? '').split(delimiter).map((entry) => entry.trim().replace(/^"(.*)"$/, '$1'));
  return uniq(entries.filter((entry) => isAbsolute(entry)));
}

/** A version manager keeps the `node` that an agent needs beside it, so that folder has to be on the agent's PATH. */
export function withFolderOnPath(env: Environment, folder: string, platform = process.platform): Environment {
  const folders = splitPath(env.PATH, platform);
  const { delimiter } = platform === 'win32' ? win32 : posix;
  return { ...env, PATH: (folders.includes(folder) ? folders : [folder, ...folders]).join(delimiter) };
}
