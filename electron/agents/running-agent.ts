import { addAbortListener } from 'node:events';
import { rm } from 'node:fs/promises';
import { noop, once, withTimeout } from 'es-toolkit';
import { messageOf } from '#shared/result.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import type { AgentConnection, AgentLink, Driver, Launch, LaunchRequest, Verdict } from './drivers/driver.ts';
import { explain, MAX_CAUSE_CHARACTERS, verdictOfExit } from './explain.ts';
import type { AgentLimits } from './limits.ts';
import { spawnAgent } from './processes/agent-process.ts';
import { LineTooLongError } from './processes/read-lines.ts';
import type { AgentTurn, Permission, PermissionRequest, TurnOutcome } from './turn.ts';
import { type TrackedReport, trackTurn } from './turn-report.ts';
import { startWatchdog, type Watchdog } from './watchdog.ts';

const NOBODY_TO_ASK: Permission = { allow: false, reason: 'That is not allowed in this folder.' };

/** One agent's process, and the session that is open in it. */
export interface RunningAgent {
  /** Resolves as soon as the outcome is known. What the turn started may still be running. */
  runTurn(turn: AgentTurn): Promise<TurnOutcome>;
  describe(): ReturnType<NonNullable<AgentConnection['describe']>>;
  /** Leaves none of its processes behind. `gently` first gives it a moment to exit by itself. */
  end(options: { gently: boolean }): Promise<void>;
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

export function runAgent(driver: Driver, request: LaunchRequest, launch: Launch, limits: AgentLimits): RunningAgent {
  const { installation, confinement, folder } = request;
  /** Says why the process can take no more turns. */
  const broken = Promise.withResolvers<Verdict>();
  const betweenTurns = trackTurn(noop);
  let current: CurrentTurn | undefined;
  let stderrEnd = '';

  async function ask(asked: PermissionRequest, withdrawn?: AbortSignal): Promise<Permission> {
    if (!current) return NOBODY_TO_ASK;
    const { turn, report, watchdog, over } = current;
    const signal = AbortSignal.any(withdrawn ? [over, withdrawn] : [over]);
    const question = turn.ask ? watchdog.restDuring(unlessAborted(turn.ask(asked, signal), signal)) : NOBODY_TO_ASK;
    const permission = await Promise.resolve(question).catch((): Permission => NOBODY_TO_ASK);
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
    ...{
      sendLast(text: string) {
        agent.write(text);
        agent.closeInput();
      },
    },
  };
  const env = { ...installation.env, ...confinement.env, ...launch.env };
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
      stderrEnd = `${stderrEnd}${line}\n`.slice(-MAX_CAUSE_CHARACTERS);
      connection.readLog?.(line);
    },
  });
  const connection = launch.connect(link);
  const open = once(() => connection.open());

  async function converse(turn: AgentTurn, over: AbortSignal): Promise<Verdict> {
    const opening = open();
    opening.catch(noop);
    turn.onSpawn?.(await agent.identity);
    await opening;
    over.throwIfAborted();
    const verdict = connection.prompt({ text: turn.prompt, images: turn.images });
    const { steer } = connection;
    if (steer) turn.onSteerable?.(async (message) => !over.aborted && steer(message).catch(() => false));
    return verdict;
  }

  async function runTurn(turn: AgentTurn): Promise<TurnOutcome> {
    const finished = new AbortController();
    const over = AbortSignal.any([turn.signal, finished.signal]);
    const cutShort = Promise.withResolvers<Verdict | undefined>();
    const watchdog = startWatchdog(limits, (error) => cutShort.resolve({ ok: false, code: 'limit', error }));
    const stopListener = addAbortListener(turn.signal, () => cutShort.resolve(undefined));
    const report = trackTurn(turn.onEvent);
    current = { turn, report, watchdog, over };

    const said = Promise.race([converse(turn, over).catch(verdictOfThrow), broken.promise]);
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
    async describe() {
      const described = open().then(() => connection.describe?.());
      return (await Promise.race([described, broken.promise.then(noop)])) ?? { models: [], commands: [] };
    },
    async end({ gently }) {
      agent.closeInput();
      if (gently) await withTimeout(() => broken.promise, limits.resultGraceMs).catch(noop);
      await agent.end({ readsRest: false });
      await rm(confinement.scratch, { recursive: true, force: true }).catch(noop);
    },
  };
}
