import type { Readable } from 'node:stream';
import { withTimeout } from 'es-toolkit';
import { execa } from 'execa';
import type { AgentLimits } from '../limits.ts';
import { listProcesses, type ProcessRow } from './process-table.ts';
import { endProcessTree, identify, markCommand, membersOf, type ProcessIdentity } from './process-tree.ts';
import { readLines } from './read-lines.ts';

export interface AgentProcess {
  identity: Promise<ProcessIdentity>;
  /** The living processes of its tree. */
  members(): Promise<ProcessRow[]>;
  write(text: string): void;
  closeInput(): void;
  /** Ends the whole tree. With `readsRest`, output that is still in the pipes is delivered first. */
  end(options: { readsRest: boolean }): Promise<void>;
}

export interface ProcessListener {
  onOutput(line: string): void;
  onLog(line: string): void;
  onExit(exit: number | string): void;
  /** A line was too long, or a listener threw. */
  onFault(thrown: unknown): void;
}

export function spawnAgent(
  command: { file: string; args: string[]; cwd: string; env: Record<string, string | undefined> },
  limits: AgentLimits,
  listener: ProcessListener,
): AgentProcess {
  const { file, args, mark } = markCommand(command.file, command.args);
  const agent = execa(file, args, {
    cwd: command.cwd,
    env: { ...command.env, PWD: command.cwd },
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
    killDescendants: true,
  });
  const { pid, stdin, stdout, stderr } = agent;
  if (pid === undefined) throw new Error(`${command.file} could not be started.`);
  agent.nodeChildProcess.once('exit', (code, signal) => listener.onExit(code ?? String(signal)));

  const read = (pipe: Readable, onLine: (line: string) => void): Promise<void> =>
    readLines(pipe.iterator({ destroyOnReturn: false }), limits.lineBytes, onLine).catch(listener.onFault);
  const reading = Promise.all([read(stdout, listener.onOutput), read(stderr, listener.onLog)]);
  const identity = identify(pid, mark);

  return {
    identity,
    members: async () => membersOf(await listProcesses(), [await identity]),
    write: (text) => void (stdin.writable && stdin.write(text)),
    closeInput: () => void stdin.end(),
    async end({ readsRest }) {
      await endProcessTree(await identity, limits.killGraceMs);
      // Where processes carry no mark, this reaches what an agent that has exited left in its group.
      agent.kill('SIGKILL');
      // A process that escaped may hold the pipes open for good.
      if (readsRest) await withTimeout(() => reading, limits.resultGraceMs).catch(() => {});
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
      await reading;
    },
  };
}
