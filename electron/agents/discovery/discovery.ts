import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { partition } from 'es-toolkit';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { AgentModel, AgentSummary, AgentsState, CustomAgent } from '#shared/agents/agent.ts';
import { type Failure, failure, type Result, success } from '#shared/result.ts';
import { customDriver } from '../drivers/acp/custom.ts';
import { DRIVERS } from '../drivers/all.ts';
import type { Driver, Installation } from '../drivers/driver.ts';
import { readCache, writeCache } from './cache.ts';

export interface InstalledAgent {
  driver: Driver;
  installation: Installation;
}

/** Which agents this computer has. Nothing is spawned until it is needed. */
export interface Discovery extends Pick<StoreApi<AgentsState>, 'getState' | 'subscribe'> {
  /** Looks for the agents, then asks each for its version and sign-in. */
  refresh(): Promise<void>;
  /** The first agent that is installed and not signed out, trying `preferred` first. Asks no more of them than it must. */
  findUsable(preferred?: string): Promise<string | undefined>;
  /** The agent, if a prompt may be sent to it. */
  find(id: string): Promise<Result<InstalledAgent, Failure<'missing' | 'signedOut'>>>;
  installed(): Promise<InstalledAgent[]>;
  checkSignIn(agent: InstalledAgent): Promise<boolean | undefined>;
  setModels(id: string, models: AgentModel[]): Promise<void>;
  setCustomAgents(agents: CustomAgent[]): void;
  hasCommand(command: string): Promise<boolean>;
}

interface DiscoveryOptions {
  cacheFile: string;
  env: NodeJS.ProcessEnv;
  loginShellMs: number;
}

/** Whatever spawns is loaded late, to keep execa off the start-up path. */
async function loadSpawners() {
  const [{ locate }, probes] = await Promise.all([import('./locate.ts'), import('./probe.ts')]);
  return { locate, ...probes };
}

function summarise(
  { id, label, install, signIn, command }: Driver,
  path: string | undefined,
  known: AgentSummary[],
): AgentSummary {
  const earlier = known.find((agent) => agent.id === id && agent.path === path);
  return {
    ...earlier,
    id,
    label,
    install,
    signIn,
    installed: path !== undefined,
    path,
    isCustom: command ? true : undefined,
  };
}

export function openDiscovery({ cacheFile, env, loginShellMs }: DiscoveryOptions): Discovery {
  const cached = readCache(cacheFile);
  let drivers = DRIVERS;
  const asLastKnown = (known: AgentSummary[]): AgentSummary[] =>
    drivers.map((driver) => summarise(driver, known.find(({ id }) => id === driver.id)?.path, known));
  const { getState, setState, subscribe } = createStore<AgentsState>(() => ({
    agents: asLastKnown(cached),
    settled: false,
  }));
  /** What each agent has said since the app started; the cache's word is not enough to send a prompt on. */
  const signIns = new Map<string, boolean | undefined>();
  let installations: Map<string, Installation> | undefined;
  let locating: Promise<Map<string, Installation>> | undefined;

  function amend(id: string, change: Partial<AgentSummary>): void {
    setState({ agents: getState().agents.map((agent) => (agent.id === id ? { ...agent, ...change } : agent)) });
  }

  async function locateCommands(commands: string[]): Promise<Map<string, Installation>> {
    return (await loadSpawners()).locate(commands, { env, profile: dirname(cacheFile), loginShellMs });
  }

  async function locateNow(): Promise<Map<string, Installation>> {
    const sought = drivers;
    const byCommand = await locateCommands(sought.map(({ id, command = id }) => command));
    if (sought !== drivers) return locateNow();
    const found = new Map<string, Installation>();
    for (const { id, command = id } of drivers) {
      const installation = byCommand.get(command);
      if (installation) found.set(id, installation);
    }
    installations = found;
    const agents = drivers.map((driver) => summarise(driver, found.get(driver.id)?.path, getState().agents));
    setState({ agents, settled: true });
    return found;
  }

  function locateAll(): Promise<Map<string, Installation>> {
    locating ??= locateNow().finally(() => {
      locating = undefined;
    });
    return locating;
  }

  /** `undefined` when it is time to look again: an agent has been moved or removed. */
  function current(): Map<string, Installation> | undefined {
    return installations?.values().every(({ path }) => existsSync(path)) ? installations : undefined;
  }

  async function checkSignIn({ driver, installation }: InstalledAgent): Promise<boolean | undefined> {
    const signedIn = await (await loadSpawners()).readSignedIn(driver, installation);
    signIns.set(driver.id, signedIn);
    amend(driver.id, { signedIn });
    return signedIn;
  }

  async function installed(found = current()): Promise<InstalledAgent[]> {
    const byId = found ?? (await locateAll());
    return drivers.flatMap((driver) => {
      const installation = byId.get(driver.id);
      return installation ? { driver, installation } : [];
    });
  }

  async function refresh(): Promise<void> {
    const [found, { readVersion }] = await Promise.all([locateAll(), loadSpawners()]);
    // One at a time: some take seconds of processor time just to start.
    for (const { driver, installation } of await installed(found)) {
      await checkSignIn({ driver, installation });
      // An agent that the user added is not started, even for this, outside the folders where it is allowed.
      const version = driver.command ? undefined : await readVersion(installation);
      const shortcomings = await driver.shortcomings?.(version, installation);
      const earlier = getState().agents.find(({ id }) => id === driver.id);
      amend(driver.id, { version, shortcomings, models: earlier?.version === version ? earlier?.models : undefined });
    }
    await writeCache(cacheFile, getState().agents);
  }

  return {
    installed,
    hasCommand: async (command) => (await locateCommands([command])).has(command),
    setCustomAgents(agents) {
      drivers = [...DRIVERS, ...agents.map(customDriver)];
      setState({ agents: asLastKnown([...getState().agents, ...cached]) });
      if (installations) void refresh();
    },
    setModels(id, models) {
      amend(id, { models });
      return writeCache(cacheFile, getState().agents);
    },
    getState,
    subscribe,
    checkSignIn,
    refresh,
    async findUsable(preferred) {
      for (const { driver, installation } of partition(
        await installed(),
        (each) => each.driver.id === preferred,
      ).flat()) {
        if (driver.command) continue;
        if (!signIns.has(driver.id)) await checkSignIn({ driver, installation });
        if (signIns.get(driver.id) !== false) return driver.id;
      }
      return undefined;
    },
    async find(id) {
      const driver = drivers.find((each) => each.id === id);
      if (!driver) return failure('missing', `This computer has no agent called "${id}".`);
      const { label, install, signIn } = driver;
      const installation = current()?.get(id) ?? (await locateAll()).get(id);
      if (!installation && driver.command) return failure('missing', `${label} is no longer at ${driver.command}.`);
      if (!installation) return failure('missing', `${label} is not installed here. Install it with \`${install}\`.`);
      if (driver.needsSignInCheck && !signIns.get(id) && !(await checkSignIn({ driver, installation }))) {
        return failure('signedOut', `${label} is not signed in, so nothing was sent. Run \`${signIn}\` in a terminal.`);
      }
      return success({ driver, installation });
    },
  };
}
