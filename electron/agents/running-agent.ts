import { addAbortListener } from 'node:events';
import { attempt, noop, once, withTimeout } from 'es-toolkit';
import type { AgentOffer } from '#shared/agents/agent.ts';
import { messageOf } from '#shared/result.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import type { Broker } from './approvals.ts';
import type { AgentLink, Driver, Launch, LaunchRequest, Verdict } from './drivers/driver.ts';
import { explain, MAX_CAUSE_CHARACTERS, verdictOfExit } from './explain.ts';
import { handOver } from './hand-over.ts';
import type { HostJournal } from './journal.ts';
import type { AgentLimits } from './limits.ts';
import { spawnAgent } from './processes/agent-process.ts';
import type { ProcessRow } from './processes/process-table.ts';
import { LineTooLongError } from './processes/read-lines.ts';
import type { AgentTurn, Permission, PermissionRequest, Steer, TurnOutcome } from './turn.ts';
import { type TrackedReport, trackTurn } from './turn-report.ts';
import { startWatchdog, type Watchdog } from './watchdog.ts';

const TOO_LATE: Permission = { allow: false, reason: 'The turn is over.' };

/** One agent's process, and the session that is open in it. */
export interface RunningAgent {
  /** Resolves as soon as the outcome is known. What the turn started may still be running. */
  runTurn(turn: AgentTurn): Promise<TurnOutcome>;
  /** Nothing, if the agent does not say. */
  describe(): Promise<AgentOffer | undefined>;
  /** It is still there, was granted nothing beyond its level, and has done nothing since its turn ended. */
  isReusable(): boolean;
  /** Nothing that a turn started is still running. */
  isAlone(): Promise<boolean>;
  /** Leaves none of its processes behind. `gently` first gives it a moment to exit by itself. */
  end(options: { gently: boolean }): Promise<void>;
}

export interface RunningAgentParts {
  limits: AgentLimits;
  broker: Broker;
  journal: HostJournal;
}

interface CurrentTurn {
  turn: AgentTurn;
  report: TrackedReport;
  watchdog: Watchdog;
  over: AbortSignal;
}

function verdictOfThrow(thrown: unknown): Verdict {
  return { ok: false, error: messageOf(thrown), code: thrown instanceof LineTooLongError ? 'limit' : undefined };
}

export function runAgent(
  driver: Driver,
  request: LaunchRequest,
  launch: Launch,
  { limits, broker, journal }: RunningAgentParts,
): RunningAgent {
  const { installation, confinement, folder } = request;
  /** Says why the process can take no more turns. */
  const broken = Promise.withResolvers<Verdict>();
  // Nobody would see what an agent did between turns, so one that stirs is ended.
  const betweenTurns = trackTurn(({ type }) => void (type === 'toolCall' && agent.end({ readsRest: false })));
  /** The agent's own processes: those that were there before its first prompt. */
  let ownProcesses: Promise<ProcessRow[]> | undefined;
  let isSpent = false;
  void broken.promise.then(() => {
    isSpent = true;
  });
  let current: CurrentTurn | undefined;
  let stderrEnd = '';

  async function ask(asked: PermissionRequest, withdrawn?: AbortSignal): Promise<Permission> {
    if (!current) return TOO_LATE;
    const { turn, report, watchdog, over } = current;
    const signal = AbortSignal.any(withdrawn ? [over, withdrawn] : [over]);
    const permission = await watchdog
      .restDuring(unlessAborted(broker({ ...turn, confinement }, asked, signal), signal))
      .catch(() => TOO_LATE);
    // An agent may remember a grant, and its next turn may be another asker's.
    isSpent ||= permission.allow && asked.grant !== undefined;
    if (!permission.allow && !signal.aborted) report.denyCall(asked.call);
    // A message that arrives while a tool waits reaches the model together with the tool's result.
    if (permission.allow && permission.note) await connection.steer?.({ text: `The user adds:\n${permission.note}` });
    return permission;
  }

  const link: AgentLink = {
    ask,
    send: (message) => agent.write(`${JSON.stringify(message)}\n`),
    get report() {
      return current?.report ?? betweenTurns;
    },
  };
  const env = { ...installation.env, ...launch.env };
  const agent = spawnAgent({ file: installation.path, args: launch.args, cwd: launch.cwd ?? folder, env }, limits, {
    onFault: (thrown) => broken.resolve(verdictOfThrow(thrown)),
    // A result that is still in the pipe counts for more than the exit.
    onExit: (exit) =>
      void agent.end({ readsRest: true }).then(() => broken.resolve(verdictOfExit(driver, exit, stderrEnd))),
    onOutput(line) {
      current?.watchdog.heard();
      connection.read(line);
    },
    onLog(line) {
      if (!connection.readLog?.(line)) stderrEnd = `${stderrEnd}${line}\n`.slice(-MAX_CAUSE_CHARACTERS);
    },
  });
  const connection = launch.connect(link);
  const open = once(() => connection.open());
  const journalled = agent.identity.then((identity) => {
    journal.addProcess({ identity, folder, scratch: confinement.scratch });
    return identity;
  });
  journalled.catch(noop);

  async function converse({ turn, report, over }: CurrentTurn): Promise<Verdict> {
    const [message] = await Promise.all([
      handOver({ ...turn, text: turn.prompt }, confinement.handedOver),
      open(),
      journalled.then((identity) => turn.onSpawn?.(identity)),
    ]);
    over.throwIfAborted();
    // Where listing takes a while, a list that was overtaken by the agent could hold one of its commands.
    if (turn.conversation) ownProcesses ??= agent.members().then((rows) => (report.hasBegun ? [] : rows));
    const verdict = connection.prompt(message);
    const steer: Steer = async (said) => {
      const addition = await handOver(said, confinement.handedOver);
      return !over.aborted && Boolean(await connection.steer?.(addition));
    };
    if (connection.steer) turn.onSteerable?.((said) => steer(said).catch(() => false));
    return verdict;
  }

  async function runTurn(turn: AgentTurn): Promise<TurnOutcome> {
    const finished = new AbortController();
    const over = AbortSignal.any([turn.signal, finished.signal]);
    const cutShort = Promise.withResolvers<Verdict | undefined>();
    const watchdog = startWatchdog(limits, (error) => cutShort.resolve({ ok: false, code: 'limit', error }));
    const stopListener = addAbortListener(turn.signal, () => cutShort.resolve(undefined));
    const report = trackTurn(turn.onEvent, turn.onSession);
    if (ownProcesses && turn.resume) report.session(turn.resume);
    current = { turn, report, watchdog, over };

    const said = Promise.race([converse(current).catch(verdictOfThrow), broken.promise]);
    const verdict = await Promise.race([cutShort.promise, said]);
    finished.abort();
    watchdog.stop();
    stopListener[Symbol.dispose]();
    if (!verdict && connection.interrupt) {
      connection.interrupt();
      await withTimeout(() => said, limits.resultGraceMs).catch(noop);
    }
    current = undefined;
    return report.outcome(verdict ? explain(driver, verdict, report) : { status: 'stopped' });
  }

  return {
    runTurn,
    isReusable: () => !isSpent && !betweenTurns.hasBegun,
    async isAlone() {
      const [own = [], rows] = await Promise.all([ownProcesses, agent.members()]);
      const isOwn = (row: ProcessRow): boolean =>
        own.some(({ pid, started }) => pid === row.pid && started === row.started);
      const isHelper = ({ name = '', parent }: ProcessRow): boolean =>
        Boolean(driver.helperProcesses?.test(name)) &&
        rows.some((row) => row.pid === parent && (isOwn(row) || isHelper(row)));
      return rows.every((row) => isOwn(row) || isHelper(row));
    },
    async describe() {
      const described = Promise.race([
        open().then(() => connection.describe?.()),
        broken.promise.then(() => undefined),
      ]);
      return withTimeout(() => described, limits.describeMs).catch(() => undefined);
    },
    async end({ gently }) {
      agent.closeInput();
      if (gently) await withTimeout(() => broken.promise, limits.resultGraceMs).catch(noop);
      await agent.end({ readsRest: false });
      await launch.tidyUp?.();
      await confinement.release();
      attempt(() => journal.removeProcess(confinement.scratch));
    },
  };
}
