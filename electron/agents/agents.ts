import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { partition } from 'es-toolkit';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { AgentSummary, AgentsState } from '#shared/agents/agent.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import { runBuiltIn } from './built-in/run.ts';
import { readCache, writeCache } from './discovery/cache.ts';
import { DRIVERS } from './drivers/all.ts';
import type { Driver, Installation } from './drivers/driver.ts';
import { AGENT_LIMITS, type AgentLimits } from './limits.ts';
import { type AgentTurn, outcomeOfThrow, type RunTurn, refused, type TurnOutcome } from './turn.ts';

export interface Agents extends Pick<StoreApi<AgentsState>, 'getState' | 'subscribe'> {
  /** Looks for the agents, then asks each for its version and sign-in. Nothing is spawned until it is needed. */
  refresh(): Promise<void>;
  /** The first agent that is installed and not signed out, trying `preferred` first. Asks no more of them than it must. */
  findUsable(preferred?: string): Promise<string | undefined>;
  /** Waits for discovery where it has to. */
  runTurn: RunTurn;
}

export interface AgentsOptions {
  /** Holds what was found last time. It lies directly in the profile, which is the folder hidden from agents. */
  cacheFile: string;
  env: NodeJS.ProcessEnv;
  limits?: Partial<AgentLimits>;
}

/** Whatever spawns is loaded late, to keep execa off the start-up path. */
async function loadSpawners() {
  const [{ locate }, probes, { runCli }] = await Promise.all([
    import('./discovery/locate.ts'),
    import('./discovery/probe.ts'),
    import('./start-agent.ts'),
  ]);
  return { locate, ...probes, runCli };
}

function summarise(
  { id, label, install, signIn }: Driver,
  path: string | undefined,
  known: AgentSummary[],
): AgentSummary {
  const { version, signedIn } = known.find((agent) => agent.id === id && agent.path === path) ?? {};
  return { id, label, install, signIn, installed: path !== undefined, path, version, signedIn };
}

export function openAgents({ cacheFile, env, limits: chosenLimits }: AgentsOptions): Agents {
  const limits = { ...AGENT_LIMITS, ...chosenLimits };
  const cached = readCache(cacheFile);
  const { getState, setState, subscribe } = createStore<AgentsState>(() => ({
    agents: DRIVERS.map((driver) => summarise(driver, cached.find(({ id }) => id === driver.id)?.path, cached)),
    settled: false,
  }));
  /** What each agent has said since the app started; the cache's word is not enough to send a prompt on. */
  const signIns = new Map<string, boolean | undefined>();
  let installations: Map<string, Installation> | undefined;
  let locating: Promise<Map<string, Installation>> | undefined;

  function amend(id: string, change: Partial<AgentSummary>): void {
    setState({ agents: getState().agents.map((agent) => (agent.id === id ? { ...agent, ...change } : agent)) });
  }

  async function locateNow(): Promise<Map<string, Installation>> {
    const { locate } = await loadSpawners();
    const names = DRIVERS.map(({ id }) => id);
    const found = await locate(names, { env, profile: dirname(cacheFile), loginShellMs: limits.loginShellMs });
    installations = found;
    const agents = DRIVERS.map((driver) => summarise(driver, found.get(driver.id)?.path, getState().agents));
    setState({ agents, settled: true });
    return found;
  }

  function locateAll(): Promise<Map<string, Installation>> {
    locating ??= locateNow().finally(() => {
      locating = undefined;
    });
    return locating;
  }

  async function checkSignIn(driver: Driver, installation: Installation): Promise<boolean | undefined> {
    const signedIn = await (await loadSpawners()).readSignedIn(driver, installation);
    signIns.set(driver.id, signedIn);
    amend(driver.id, { signedIn });
    return signedIn;
  }

  async function refresh(): Promise<void> {
    const [found, { readVersion }] = await Promise.all([locateAll(), loadSpawners()]);
    // One at a time: some take seconds of processor time just to start.
    for (const driver of DRIVERS) {
      const installation = found.get(driver.id);
      if (!installation) continue;
      await checkSignIn(driver, installation);
      amend(driver.id, { version: await readVersion(installation) });
    }
    await writeCache(cacheFile, getState().agents);
  }

  /** `undefined` when it is time to look again: an agent has been moved or removed. */
  function current(): Map<string, Installation> | undefined {
    return installations?.values().every(({ path }) => existsSync(path)) ? installations : undefined;
  }

  async function findUsable(preferred?: string): Promise<string | undefined> {
    const found = current() ?? (await locateAll());
    for (const driver of partition(DRIVERS, ({ id }) => id === preferred).flat()) {
      const installation = found.get(driver.id);
      if (!installation) continue;
      if (!signIns.has(driver.id)) await checkSignIn(driver, installation);
      if (signIns.get(driver.id) !== false) return driver.id;
    }
    return undefined;
  }

  async function runAgent(turn: AgentTurn): Promise<TurnOutcome> {
    if (turn.agent === BUILT_IN_AGENT.id) return runBuiltIn(turn);
    const driver = DRIVERS.find(({ id }) => id === turn.agent);
    if (!driver) return refused('missing', `This computer has no agent called "${turn.agent}".`);
    const { id, label, install, signIn } = driver;
    const installation = current()?.get(id) ?? (await unlessAborted(locateAll(), turn.signal)).get(id);
    if (!installation) return refused('missing', `${label} is not installed here. Install it with \`${install}\`.`);
    const needsCheck = driver.needsSignInCheck && !signIns.get(id);
    if (needsCheck && !(await unlessAborted(checkSignIn(driver, installation), turn.signal))) {
      return refused('signedOut', `${label} is not signed in, so nothing was sent. Run \`${signIn}\` in a terminal.`);
    }
    const outcome = await (await loadSpawners()).runCli(turn, driver, installation, limits);
    if (outcome.status === 'failed' && outcome.code === 'signedOut') void checkSignIn(driver, installation);
    return outcome;
  }

  const runTurn: RunTurn = (turn) => runAgent(turn).catch((thrown) => outcomeOfThrow(thrown, turn.signal));

  return { getState, subscribe, refresh, findUsable, runTurn };
}
