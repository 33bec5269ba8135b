import { addAbortListener } from 'node:events';
import { messageOf } from '#shared/result.ts';
import type { Adapter, Installation } from './adapters/adapter.ts';
import { spawnAgent } from './agent-process.ts';
import { type Exit, explainExit, MAX_CAUSE_CHARACTERS } from './explain.ts';
import type { AgentLimits } from './limits.ts';
import { trackProgress, type Verdict } from './progress.ts';
import { LineTooLongError } from './read-lines.ts';
import { type Ending, failed, type Turn, type TurnOutcome } from './turn.ts';
import { startWatchdog } from './watchdog.ts';

/** Spawns the agent, follows it to an ending, and leaves none of its processes behind. */
export async function supervise(
  turn: Turn,
  adapter: Adapter,
  installation: Installation,
  limits: AgentLimits,
): Promise<TurnOutcome> {
  const { approve } = turn;
  const launch = adapter.launch(
    { ...turn, approve: approve && ((call) => watchdog.restDuring(approve(call))) },
    installation,
  );

  // Whatever settles this first says how the turn ended.
  const end = Promise.withResolvers<Ending | Pick<Exit, 'exit'>>();
  const cutShort = (reason: string): void =>
    end.resolve(failed('limit', `${adapter.label} ${reason}, so it was ended.`));
  const onFault = (thrown: unknown): void =>
    thrown instanceof LineTooLongError ? cutShort(thrown.message) : end.resolve(failed('agent', messageOf(thrown)));

  const said: Omit<Exit, 'exit'> = { verdict: undefined, stderrEnd: '', hasBegun: false };
  const graceMs = launch.outlivesResults ? limits.longResultGraceMs : limits.resultGraceMs;
  let grace: NodeJS.Timeout | undefined;
  const onEvent: Turn['onEvent'] = (event) => {
    said.hasBegun ||= event.type !== 'session';
    turn.onEvent(event);
  };
  const onVerdict = (verdict: Verdict): void => {
    said.verdict = verdict;
    agent.closeInput();
    grace ??= setTimeout(end.resolve, graceMs, { exit: 0 });
  };
  const onGoOn = (): void => {
    said.verdict = undefined;
    clearTimeout(grace);
    grace = undefined;
  };
  const progress = trackProgress(onEvent, onVerdict, onGoOn);

  const command = {
    file: installation.path,
    args: launch.args,
    cwd: turn.folder,
    env: { ...installation.env, ...launch.env },
  };
  const agent = spawnAgent(command, limits, {
    onFault,
    onExit: (exit) => end.resolve({ exit }),
    onOutput(line) {
      watchdog.heard();
      launch.read(line, progress, (message) => agent.write(`${JSON.stringify(message)}\n`));
    },
    onLog(line) {
      said.stderrEnd = `${said.stderrEnd}${line}\n`.slice(-MAX_CAUSE_CHARACTERS);
      launch.readLog?.(line, progress);
    },
  });
  const watchdog = startWatchdog(limits, cutShort);
  const stopListener = addAbortListener(turn.signal, () => end.resolve({ status: 'stopped' }));

  await agent.identity
    .then((identity) => {
      turn.onSpawn?.(identity);
      agent.write(launch.input);
      if (!launch.staysOpen) agent.closeInput();
    })
    .catch(onFault);

  const ended = await end.promise;
  watchdog.stop();
  stopListener[Symbol.dispose]();
  await agent.end({ readsRest: 'exit' in ended });
  clearTimeout(grace);
  return progress.outcome('exit' in ended ? explainExit(adapter, { ...said, ...ended }) : ended);
}
