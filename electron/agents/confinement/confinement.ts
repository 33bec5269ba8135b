import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { difference, noop, omit, uniq } from 'es-toolkit';
import { isWithin } from '../../storage/paths.ts';
import type { Environment } from '../environment.ts';
import type { AgentSetup } from '../turn.ts';
import { AGENT_SETTINGS, userSettings } from './agent-settings.ts';
import { openFolderCache, packageVariables } from './caches.ts';
import { findCredentialVariables } from './credentials.ts';
import { copyGitSettings, findGit, readGitSettings } from './git-settings.ts';
import { standInForSettings } from './git-stand-in.ts';
import { findPlaces } from './places.ts';
import { canRead, existing, type Reach } from './reach.ts';
import { findNestedRepositories, findRepository, reachOfRepository } from './repository.ts';
import { findToolchains } from './toolchains.ts';

/** What an agent's commands may reach, worked out once. Each driver says it in the words of its agent's sandbox. */
export interface Confinement extends Reach {
  /** What is not hidden, for a sandbox that starts from nothing and is told all that can be read. */
  system: string[];
  /** Like `readOnly`, no approval opens these. They need not exist. */
  neverGranted: string[];
  /** The agent itself may need these, but its commands never get them. */
  hiddenVariables: string[];
  /** Variables that confined commands need in order to work. */
  env: Environment;
  /** Holds `handedOver` and `temporary`. A driver may keep files in it, which commands cannot read. */
  scratch: string;
  /** For files that the app gives the agent to read. */
  handedOver: string;
  temporary: string;
  /** Removes `scratch` and all else that was made for the agent. Call it once the agent's processes are gone. */
  release(): Promise<void>;
}

function makeScratch(): Record<'scratch' | 'handedOver' | 'temporary' | 'settings', string> {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'companion-')));
  const make = (name: string): string => {
    mkdirSync(join(scratch, name));
    return join(scratch, name);
  };
  return { scratch, handedOver: make('given'), temporary: make('tmp'), settings: make('settings') };
}

/** Leaves out the entries that change nothing, since a sandbox pays for each of them with every command. */
function withoutIdleEntries({
  hidden,
  readable,
}: Pick<Reach, 'hidden' | 'readable'>): Pick<Reach, 'hidden' | 'readable'> {
  const without = (paths: string[], path: string): string[] => paths.filter((other) => other !== path);
  return {
    hidden: hidden.filter((path) => canRead(path, { hidden: without(hidden, path), readable })),
    readable: readable.filter((path) => !canRead(path, { hidden, readable: without(readable, path) })),
  };
}

export async function confine(
  { folder, access, extraPaths = [], extraVariables = [], otherFolders = [] }: AgentSetup,
  installation: { path: string; home: string; profile: string; env: Environment },
): Promise<Confinement> {
  const { home, profile, env } = installation;
  const mayWrite = access !== 'readOnly';
  const repository = findRepository(folder, [home, profile]);
  const user = { home, env, git: findGit(folder, env) };
  // Git answers while the rest is worked out.
  const gitSettings = readGitSettings(repository?.top ?? folder, user);
  const { settings, ...scratch } = makeScratch();
  const places = findPlaces(env, otherFolders);
  const toolchains = findToolchains(folder, installation);
  const cache = (mayWrite && openFolderCache(folder, installation)) || scratch.temporary;
  const packages = packageVariables(installation, { cache, settings, hasNetwork: access === 'network' });
  const ownSettings = userSettings(home, env);
  const inFolder = existing([...AGENT_SETTINGS.map((name) => join(folder, name)), ...ownSettings]);
  const nested = mayWrite ? findNestedRepositories(folder) : [];
  const git =
    repository && (await reachOfRepository(repository, { folder, mayCommit: mayWrite, settings: gitSettings }, user));
  const standIn = repository && standInForSettings(repository, await gitSettings, settings, user);
  const gitCopy = copyGitSettings(await gitSettings, settings, installation);

  const outsideProfile = (paths: string[]): string[] => paths.filter((path) => !isWithin(path, profile));
  const extras = outsideProfile(existing(extraPaths));
  const writable = uniq([...(mayWrite ? [folder] : []), scratch.temporary, cache, ...(git?.writable ?? [])]);
  const own = uniq([folder, scratch.handedOver, settings, ...writable]);
  const given = [...own, ...extras, ...(git?.readable ?? [])];
  const secrets = [...toolchains.credentialFiles, ...(git?.hidden ?? []), ...(standIn?.hidden ?? [])];
  const hidden = difference(uniq([...places.personal, home, profile, scratch.scratch, ...secrets]), given);
  const found = [...places.system, ...toolchains.readable, ...gitCopy.readable].filter((path) => !isWithin(home, path));
  const readable = uniq([...given, ...difference(outsideProfile(found), hidden)]);
  const needed = withoutIdleEntries({ hidden, readable });

  const isExtra = (path: string): boolean =>
    existing([path]).some((real) => extras.some((extra) => isWithin(real, extra)));
  const variables = omit(
    {
      ...toolchains.env,
      ...packages,
      ...gitCopy.env,
      PATH: [standIn?.programs, toolchains.env.PATH].filter(Boolean).join(delimiter),
      TMPDIR: scratch.temporary,
    } as Environment,
    [
      ...extraVariables.filter((name) => name in env),
      ...(isExtra(join(home, '.npmrc')) ? ['NPM_CONFIG_USERCONFIG'] : []),
    ],
  );
  return {
    ...scratch,
    system: places.system,
    hidden: uniq([...needed.hidden, ...[home, profile].filter((path) => hidden.includes(path))]),
    readable: uniq([...own, ...needed.readable]),
    writable,
    readOnly: uniq([...inFolder, ...nested, ...(git?.readOnly ?? [])]).filter((path) =>
      writable.some((place) => place !== path && isWithin(path, place)),
    ),
    neverGranted: [profile, scratch.scratch, ...ownSettings, ...existing((await gitSettings).map(({ file }) => file))],
    hiddenVariables: findCredentialVariables(env).filter(
      (name) => !extraVariables.includes(name) && !(name in variables),
    ),
    env: variables,
    async release() {
      git?.release();
      await rm(scratch.scratch, { recursive: true, force: true }).catch(noop);
    },
  };
}
