import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';

export interface FakeRun {
  pid: number;
  /** When the process began, in milliseconds since 1970. */
  startedAt: number;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  prompt: string;
  /** The media type of each image. */
  images: string[];
  sessionId: string;
}

export interface FakeAct {
  pid: number;
  sessionId: string;
  action: 'write' | 'reach' | 'hear';
  /** The absolute path, the host, or the message. */
  target: string;
}

export interface FakeAgent {
  /** The value for `COMPANION_AGENT_PATH`. */
  folder: string;
  /** Every turn that it was given, oldest first. */
  runs(): FakeRun[];
  /** What it really did, oldest first. What was denied is not here. */
  acts(): FakeAct[];
  /** The pids of its turns and their daemons that are still alive. */
  survivors(): number[];
  setSignedIn(signedIn: boolean): void;
}

/** Only Linux can mark a process, so that a daemon which has left its parent is found again. */
export const MISSES_DAEMONS = process.platform !== 'linux';

export function isAlive(pid: number): boolean {
  try {
    if (process.platform !== 'linux') return !execFileSync('/bin/ps', ['-o', 'stat=', '-p', `${pid}`]).includes('Z');
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

function readRecords<Value>(file: string): Value[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/**
 * Puts a stand-in for Claude Code in `folder`. Its prompt is its script, one step a line; other lines are ignored.
 * It takes one turn after another until its input is closed, and offers the models `small` and `large` and `/review`.
 *
 * | Step | What it does |
 * |---|---|
 * | `do:say TEXT`, `do:long N` | Says the text, or N characters. The last one is the answer ("Done." with none) |
 * | `do:write FILE` | Writes "hello\n" with a tool, if the app lets it. The file may lie outside the folder |
 * | `do:reach HOST` | A command that asks for that host. Nothing is contacted |
 * | `do:hear` | Waits for a steering message, says it and runs its steps. One that is unheard at the end is taken then |
 * | `do:limit [TIME]` | Ends the turn in a usage limit, until that time in milliseconds or for an hour |
 * | `do:cost DOLLARS` | Adds to what the turn cost |
 * | `do:question TEXT` | Asks the user a question |
 * | `do:deny COMMAND` | A tool call that is denied |
 * | `do:sleep MS`, `do:wait FILE`, `do:hang` | Is silent for a time, until the file exists, or for good |
 * | `do:stubborn` | Ignores SIGTERM from here on |
 * | `do:daemon` | Leaves a detached grandchild that ignores SIGTERM |
 * | `do:flood MB`, `do:print LINE` | Prints that much text, or one raw line |
 * | `do:error TEXT`, `do:crash TEXT` | Exits 0 after an error result, or 3 with the text on stderr |
 * | `do:linger` | Prints its result and never exits |
 */
export function installFakeAgent(folder: string, interpreter = which.sync('node')): FakeAgent {
  const script = join(import.meta.dirname, 'fake-agent-cli.cjs');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }');
  writeFileSync(join(folder, 'claude'), `#!${interpreter}\n${readFileSync(script, 'utf8')}`, { mode: 0o755 });
  const runs = (): FakeRun[] => readRecords(join(folder, 'runs.jsonl'));
  const signedOut = join(folder, 'signed-out');
  return {
    folder,
    runs,
    acts: () => readRecords(join(folder, 'acts.jsonl')),
    survivors: () =>
      [...new Set(runs().map(({ pid }) => pid)), ...readRecords<number>(join(folder, 'daemons.jsonl'))].filter(isAlive),
    setSignedIn: (signedIn) => (signedIn ? rmSync(signedOut, { force: true }) : writeFileSync(signedOut, '')),
  };
}
