import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { execa } from 'execa';
import type { Environment } from '../environment.ts';

const MAX_OUTPUT_CHARACTERS = 2 ** 20;

function parseVariables(listing: string): Environment {
  return Object.fromEntries([...listing.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name, value]) => [name, value]));
}

/** The variables that the user has in a terminal, which an app started from a launcher lacks. */
export async function readLoginEnvironment(env: Environment, home: string, timeout: number): Promise<Environment> {
  if (process.platform === 'win32') return env;
  // Start-up files print what they like, so the answer is fenced.
  const fence = randomUUID();
  const script = `printf ${fence}; /usr/bin/env -0; printf ${fence}`;
  const shell = execa(env.SHELL ?? userInfo().shell ?? '/bin/sh', ['-i', '-l', '-c', script], {
    env,
    extendEnv: false,
    cwd: home,
    stdio: ['ignore', 'pipe', 'ignore'],
    buffer: false,
    reject: false,
    cleanup: false,
    timeout,
    killDescendants: true,
    killSignal: 'SIGKILL',
  });
  let output = '';
  try {
    // Not read to its end: a daemon that a start-up file launched may hold the pipe open for good.
    for await (const chunk of shell.stdout.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
      output = (output + chunk).slice(-MAX_OUTPUT_CHARACTERS);
      const parts = output.split(fence);
      if (parts.length > 2) return parseVariables(parts.at(-2) ?? '');
    }
  } catch {
    // The shell could not be started, or ran out of time.
  }
  return env;
}
