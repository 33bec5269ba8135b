import { addAbortListener } from 'node:events';
import { attempt, omit } from 'es-toolkit';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import { confine } from './confinement/confinement.ts';
import { prepareShell } from './drivers/acp/shell.ts';
import type { User } from './environment.ts';
import { spawnAgent } from './processes/agent-process.ts';
import type { RunningAgentParts } from './running-agent.ts';
import type { AgentTurn, PermissionRequest } from './turn.ts';
import { startWatchdog } from './watchdog.ts';

const KEPT_OUTPUT_CHARACTERS = 16_000;

/** A command of the user's that runs where an agent would, and as its commands do. */
export type CommandTurn = Omit<AgentTurn, 'prompt'> & { command: string; title: string };

/**
 * Shows in the turn's events as a tool call. Fails with the code `denied` where nothing can confine the command and
 * the user does not allow it. Resolves once none of its processes is left.
 */
export async function runCommand(
  turn: CommandTurn,
  user: User,
  { limits, broker, journal }: RunningAgentParts,
): Promise<Result> {
  const { command, title, folder, signal, onEvent } = turn;
  const installation = { ...user, path: '/bin/sh' };
  const confinement = await confine(turn, installation);
  const call: PermissionRequest['call'] = { id: 'set-up', name: 'Command', kind: 'execute', title, input: { command } };
  let output = '';

  async function spawnAndWait(file: string, args: string[], env: User['env']): Promise<Result> {
    const ended = Promise.withResolvers<Result>();
    const fail = (code: string, error: string): void => ended.resolve(failure(code, error));
    const watchdog = startWatchdog(limits, () => fail('limit', 'It took too long.'));
    const hear = (line: string): void => {
      watchdog.heard();
      output = `${output}${line}\n`.slice(-KEPT_OUTPUT_CHARACTERS);
    };
    const child = spawnAgent({ file, args, cwd: folder, env }, limits, {
      ...{ onOutput: hear, onLog: hear },
      onExit: (exit) => (exit === 0 ? ended.resolve(success()) : fail('command', `It ended with ${exit}.`)),
      onFault: (thrown) => fail('command', messageOf(thrown)),
    });
    const stopListener = addAbortListener(signal, () => fail('stopped', 'It was stopped.'));
    try {
      child.closeInput();
      journal.addProcess({ identity: await child.identity, folder, scratch: confinement.scratch });
      return await ended.promise;
    } finally {
      watchdog.stop();
      stopListener[Symbol.dispose]();
      await child.end({ readsRest: true });
    }
  }

  try {
    const shell = await prepareShell({ installation, confinement, access: turn.access });
    if (!shell.confinesCommands) {
      const asking = broker({ ...turn, prompt: '', confinement }, { call, grant: { unconfined: true } }, signal);
      const permission = await unlessAborted(asking, signal);
      if (!permission.allow) return failure('denied', permission.reason);
    }
    signal.throwIfAborted();
    onEvent({ type: 'toolCall', ...call });
    const env = omit(user.env, confinement.hiddenVariables) as User['env'];
    const result = await (shell.path
      ? spawnAndWait(shell.path, ['-c', command], env)
      : spawnAndWait('powershell.exe', ['-NoProfile', '-Command', command], env));
    onEvent({ type: 'toolResult', id: call.id, output, failed: !result.ok });
    return result.ok ? result : failure(result.code, `${result.error}\n${output.slice(-1000)}`.trim());
  } finally {
    await confinement.release();
    attempt(() => journal.removeProcess(confinement.scratch));
  }
}
