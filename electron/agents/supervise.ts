import { addAbortListener } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { messageOf } from '#shared/result.ts';
import type { Adapter, Installation } from './adapters/adapter.ts';
import type { AgentLimits } from './limits.ts';
import { endProcessTree, identify, markCommand } from './process-tree.ts';
import { trackProgress, type Verdict } from './progress.ts';
import { readLines } from './read-lines.ts';
import { type Ending, failed, type Turn, type TurnOutcome } from './turn.ts';
import { unlessAborted } from './unless-aborted.ts';
import { startWatchdog } from './watchdog.ts';

const MAX_CAUSE_CHARACTERS = 1500;
const SIGNED_OUT = /not logged in|\b401\b|unauthori[sz]ed|failed to authenticate|auth method|api key/i;
const SESSION_GONE = /no conversation found|no rollout found|error resuming session|session not found/i;

function explain({ label, signIn }: Adapter, said: string): Ending {
  const cause = stripVTControlCharacters(said).trim().slice(0, MAX_CAUSE_CHARACTERS) || 'It gave no reason.';
  if (SESSION_GONE.test(cause)) return failed('noSession', `${label} no longer has the session to resume.`);
  if (!SIGNED_OUT.test(cause)) return failed('agent', `${label} failed: ${cause}`);
  return failed('signedOut', `${label} is not signed in: ${cause}\nRun \`${signIn}\` in a terminal.`);
}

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
  const { file, args, mark } = markCommand(installation.path, launch.args);
  const agent = execa(file, args, {
    cwd: turn.folder,
    env: { ...installation.env, ...launch.env, PWD: turn.folder },
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
    killDescendants: true,
  });
  if (agent.pid === undefined) throw new Error(`${adapter.label} could not be started: ${(await agent).shortMessage}`);

  // The first of these to happen says how the turn ended.
  const end = Promise.withResolvers<Ending | { exit: number | string } | 'lingering'>();
  const cutShort = (reason: string): void => end.resolve(failed('limit', `${adapter.label} ${reason}`));
  const stopListener = addAbortListener(turn.signal, () => end.resolve({ status: 'stopped' }));
  const watchdog = startWatchdog(limits, cutShort);
  agent.nodeChildProcess.once('exit', (code, signal) => end.resolve({ exit: code ?? String(signal) }));

  let verdict = undefined as Verdict | undefined;
  let grace: NodeJS.Timeout | undefined;
  const progress = trackProgress(turn.onEvent, (given) => {
    verdict = given;
    agent.stdin.end();
    grace ??= setTimeout(end.resolve, limits.resultGraceMs, 'lingering');
  });
  const reply = (message: object): void => {
    if (agent.stdin.writable) agent.stdin.write(`${JSON.stringify(message)}\n`);
  };

  let stderr = '';
  agent.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr = (stderr + chunk).slice(-MAX_CAUSE_CHARACTERS);
  });
  const reading = readLines(agent.stdout.iterator({ destroyOnReturn: false }), limits.lineBytes, (line) => {
    watchdog.heard();
    launch.read(line, progress, reply);
  }).then(
    (how) =>
      how === 'tooLong' && cutShort(`printed a line of more than ${limits.lineBytes / 2 ** 20} MB, so it was ended.`),
    (thrown) => end.resolve(failed('agent', messageOf(thrown))),
  );

  const identity = await identify(agent.pid, mark);
  try {
    turn.onSpawn?.(identity);
    agent.stdin[launch.staysOpen ? 'write' : 'end'](launch.input);
  } catch (thrown) {
    end.resolve(failed('agent', messageOf(thrown)));
  }

  const ended = await end.promise;
  watchdog.stop();
  stopListener[Symbol.dispose]();
  await endProcessTree(identity, limits.killGraceMs);
  // Where processes carry no mark, this reaches what an agent that has exited left in its group.
  agent.kill('SIGKILL');
  // Output may still be in the pipes, or a process that escaped may hold them open.
  const isReadToEnd = ended === 'lingering' || 'exit' in ended;
  if (isReadToEnd)
    await unlessAborted(Promise.all([reading, agent]), AbortSignal.timeout(limits.resultGraceMs)).catch(() => {});
  for (const pipe of [agent.stdin, agent.stdout, agent.stderr]) pipe.destroy();
  await reading;
  clearTimeout(grace);

  if (!isReadToEnd) return progress.outcome(ended);
  const exit = ended === 'lingering' ? 0 : ended.exit;
  if (verdict?.ok && exit === 0) return progress.outcome({ status: 'done' });
  const said = verdict?.ok === false ? verdict.error : '';
  return progress.outcome(explain(adapter, said || `It ended (${exit}) without finishing.\n${stderr.slice(-1000)}`));
}
