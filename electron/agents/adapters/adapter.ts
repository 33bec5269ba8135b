import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Environment } from '../discovery/environment.ts';
import type { Progress } from '../progress.ts';
import type { Turn } from '../turn.ts';

/** An agent as it is installed on this computer. */
export interface Installation {
  path: string;
  env: Environment;
  home: string;
  /** The app's own folder, as a real path. It holds credentials, so the agent is kept from reading it. */
  profile: string;
}

/** Runs the agent for a short question about itself. */
export type Probe = (args: string[], env?: Environment) => Promise<{ ok: boolean; stdout: string }>;

/** Writes a line to stdin. */
export type Reply = (message: object) => void;

export interface Launch {
  args: string[];
  env?: Environment;
  /** Written to stdin, which is then closed unless `staysOpen`. */
  input: string;
  staysOpen?: boolean;
  /** It may take a result back with `goOn`, so it gets longer to exit. */
  outlivesResults?: boolean;
  /** Takes each line of output. */
  read(line: string, progress: Progress, reply: Reply): void;
  /** Takes each line of stderr. */
  readLog?(line: string, progress: Progress): void;
}

/** All that is particular to one agent CLI. */
export interface Adapter {
  /** Also the name of its command. */
  id: string;
  label: string;
  install: string;
  signIn: string;
  isSignedIn(probe: Probe, installation: Installation): Promise<boolean | undefined>;
  /** Set for an agent that would contact a provider even when signed out. */
  needsSignInCheck?: boolean;
  /** Exit codes that mean so, for an agent whose messages do not say. */
  signedOutCodes?: number[];
  /** What the agent would get wrong about these paths, trusted or not, as the rest of a sentence about it. */
  misreads?(folder: string, installation: Installation): string | undefined;
  /** Why the agent cannot work safely in `folder` until it is trusted, in the same form. */
  objectTo?(folder: string, installation: Installation): Promise<string | undefined>;
  launch(turn: Turn, installation: Installation): Launch;
}

export const toolInputSchema = z.record(z.string(), z.unknown()).catch({});

export const tokensSchema = z
  .object({ input_tokens: z.number(), output_tokens: z.number() })
  .transform(({ input_tokens, output_tokens }) => ({ input: input_tokens, output: output_tokens }))
  .catch({ input: 0, output: 0 });

export function option(name: string, value: string | undefined): string[] {
  return value ? [name, value] : [];
}

/** `folder` and each folder above it, nearest first. */
export function ancestry(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestry(dirname(folder))];
}

/** The first of `names` that exists in or above `folder`. What lies in `home` itself is the user's own. */
export function findInOrAbove(folder: string, home: string, names: string[]): string | undefined {
  return ancestry(folder)
    .filter((path) => path !== home)
    .flatMap((path) => names.map((name) => join(path, name)))
    .find((path) => existsSync(path));
}

/** For an agent that decodes paths like URLs, to which a folder named `%2e%2e` is the one above. */
export function misreadsAsUrl(folder: string): string | undefined {
  const code = /%[\da-f]{2}/i.exec(folder)?.[0];
  return code && `would take ${code} in the folder's path for another character, and work in another folder`;
}
