import { existsSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { once, pick } from 'es-toolkit';
import type { AgentOffer, Extension } from '#shared/agents/agent.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import type { Result } from '#shared/result.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import type { Power } from '../services.ts';
import { createBroker } from './approvals.ts';
import { runBuiltIn } from './built-in/run.ts';
import { type Discovery, openDiscovery } from './discovery/discovery.ts';
import type { User } from './environment.ts';
import { createIdleAgents } from './idle-agents.ts';
import { type HostJournal, openHostJournal } from './journal.ts';
import { AGENT_LIMITS, type AgentLimits } from './limits.ts';
import { endProcessTree } from './processes/process-tree.ts';
import { type AgentQueue, createQueue } from './queue.ts';
import type { CommandTurn } from './run-command.ts';
import {
  type AgentSetup,
  type AgentTurn,
  outcomeOfThrow,
  type RunTurn,
  refused,
  SETUP_KEYS,
  type TurnOutcome,
} from './turn.ts';

/** The one place where agents run, for errands and for local Irene sessions. */
export interface AgentHost
  extends Pick<Discovery, 'getState' | 'subscribe' | 'refresh' | 'findUsable' | 'setCustomAgents' | 'hasCommand'> {
  /** Callers hold a place in it while their turn runs. */
  queue: AgentQueue;
  /** Resolves once the agents that a crash left behind are gone. */
  recovered: Promise<unknown>;
  runTurn: RunTurn;
  /** Starts the agent just to ask what it offers in that folder. It gets no prompt, and runs no hook. */
  describe(setup: AgentSetup): Promise<AgentOffer | undefined>;
  /** What `runsExtensions` would turn on in `folder`, for each installed agent. */
  listExtensions(folder: string): Promise<(Extension & { agent: string })[]>;
  /** Asks for the models of the agents that have not named them, or of all. */
  learnModels(options: { again: boolean }): Promise<void>;
  /** Runs a command of the user's under the confinement that an agent's commands have. */
  runCommand(turn: CommandTurn): Promise<Result>;
  /** The user's home and variables, as a terminal has them. */
  user(): Promise<User>;
  /** Ends the agents that wait for a reply. */
  endIdle(): Promise<void>;
  /** Also ends those that were started only to be described, and starts no more of them. */
  close(): Promise<void>;
}

export interface AgentHostOptions {
  /** Holds what was found last time. It lies directly in the profile, which is the folder hidden from agents. */
  cacheFile: string;
  env: NodeJS.ProcessEnv;
  power?: Pick<Power, 'keepAwake'>;
  limits?: Partial<AgentLimits>;
}

/** Their folders stay taken until they are gone, so that no new run meets them there. */
function endOrphans(journal: HostJournal, queue: AgentQueue, { killGraceMs }: AgentLimits): Promise<unknown> {
  const endings = journal.processes().map(async ({ identity, folder, scratch }) => {
    await endProcessTree(identity, killGraceMs).finally(queue.occupy(folder));
    await rm(scratch, { recursive: true, force: true });
    journal.removeProcess(scratch);
  });
  return Promise.allSettled(endings);
}

/** Two turns with the same fingerprint would start an agent in just the same way. */
function fingerprintOf(turn: AgentTurn, session: string | undefined): string {
  return JSON.stringify([pick(turn, SETUP_KEYS), session]);
}

export function openAgentHost({ cacheFile, env, power, limits: chosenLimits }: AgentHostOptions): AgentHost {
  const limits = { ...AGENT_LIMITS, ...chosenLimits };
  const journalFile = join(dirname(cacheFile), 'agents.sqlite');
  const journal = once(() => openHostJournal(journalFile));
  const discovery = openDiscovery({ cacheFile, env, loginShellMs: limits.loginShellMs });
  const queue = createQueue(power);
  const idle = createIdleAgents(limits);
  const broker = createBroker({ journal, queue });
  const recovered = existsSync(journalFile) ? endOrphans(journal(), queue, limits) : Promise.resolve();

  const user = once(async () => {
    const { findUser } = await import('./discovery/locate.ts');
    return findUser({ env, profile: dirname(cacheFile), loginShellMs: limits.loginShellMs });
  });

  async function runCli(turn: AgentTurn): Promise<TurnOutcome> {
    const { conversation = '', signal } = turn;
    const found = await unlessAborted(discovery.find(turn.agent), signal);
    if (!found.ok) return refused(found.code, found.error);
    // Loaded late, to keep execa off the start-up path.
    const { refusalOf, startAgent } = await import('./start-agent.ts');
    const refusal = await refusalOf(turn, found.value);
    if (refusal) return refusal;
    signal.throwIfAborted();

    const agent =
      (await idle.take(conversation, fingerprintOf(turn, turn.resume))) ??
      (await startAgent(turn, found.value, { limits, broker, journal: journal() }));
    const outcome = await agent.runTurn(turn);
    turn.onOutcome?.(outcome);
    const isDone = outcome.status === 'done';
    if (
      conversation &&
      limits.idleAgents > 0 &&
      isDone &&
      agent.isReusable() &&
      (await agent.isAlone()) &&
      !signal.aborted
    ) {
      idle.keep(conversation, fingerprintOf(turn, outcome.sessionId), agent);
    } else await agent.end({ gently: isDone });
    if (outcome.status === 'failed' && outcome.code === 'signedOut') void discovery.checkSignIn(found.value);
    return outcome;
  }

  const closing = new AbortController();
  const describing = new Set<Promise<unknown>>();

  function describe(setup: AgentSetup): Promise<AgentOffer | undefined> {
    const described = startAndDescribe(setup).catch(() => undefined);
    describing.add(described);
    return described.finally(() => describing.delete(described));
  }

  async function startAndDescribe(chosen: AgentSetup): Promise<AgentOffer | undefined> {
    const setup = { ...chosen, access: 'readOnly', runsExtensions: false, isOnlyDescribed: true } as const;
    const [found, { refusalOf, startAgent }] = await Promise.all([
      unlessAborted(discovery.find(setup.agent), closing.signal),
      import('./start-agent.ts'),
    ]);
    if (!found.ok || (await refusalOf(setup, found.value))) return undefined;
    const agent = await startAgent(setup, found.value, { limits, broker, journal: journal() });
    const offer = await unlessAborted(agent.describe(), closing.signal).finally(() => agent.end({ gently: false }));
    // There is no other folder in which an added agent may be asked.
    if (offer && found.value.driver.command) await discovery.setModels(setup.agent, offer.models);
    return offer;
  }

  async function learnModels({ again }: { again: boolean }): Promise<void> {
    for (const { id, installed, signedIn, models } of discovery.getState().agents) {
      if (closing.signal.aborted) return;
      if (!installed || signedIn === false || (models && !again)) continue;
      const folder = await realpath(await mkdtemp(join(tmpdir(), 'companion-empty-')));
      const offer = await describe({ agent: id, folder, access: 'readOnly', trusted: false });
      await rm(folder, { recursive: true, force: true });
      if (offer) await discovery.setModels(id, offer.models);
    }
  }

  return {
    describe,
    learnModels,
    user,
    async runCommand(turn) {
      const { runCommand } = await import('./run-command.ts');
      return runCommand(turn, await user(), { limits, broker, journal: journal() });
    },
    async listExtensions(folder) {
      const lists = (await discovery.installed()).map(async ({ driver, installation }) =>
        ((await driver.listExtensions?.(folder, installation)) ?? []).map((each) => ({ ...each, agent: driver.label })),
      );
      return (await Promise.all(lists)).flat();
    },
    ...pick(discovery, ['getState', 'subscribe', 'refresh', 'findUsable', 'setCustomAgents', 'hasCommand']),
    queue,
    recovered,
    endIdle: idle.endAll,
    async close() {
      closing.abort();
      await Promise.all([idle.endAll(), ...describing]);
    },
    runTurn(turn) {
      const running =
        turn.agent === BUILT_IN_AGENT.id ? runBuiltIn(turn, broker) : runCli({ ...turn, model: turn.model?.trim() });
      return running.catch((thrown) => outcomeOfThrow(thrown, turn.signal));
    },
  };
}
