import { type ChildProcess, spawn } from 'node:child_process';
import type { UtilityProcess } from '#electron/services.ts';

const ENTRY = new URL('../../electron/local/entry.ts', import.meta.url).href;
const WITH_PARENT_PORT = `
  process.parentPort = {
    postMessage: (message) => process.send(message),
    on: (event, listener) => process.on(event, (data) => listener({ data })),
  };
  process.on('disconnect', () => process.exit());
  await import(${JSON.stringify(ENTRY)});`;

/** Stands in for Electron's utility process: the real entry, in a child process of this Node. */
export function forkLocalProcess(env: NodeJS.ProcessEnv = {}): UtilityProcess & ChildProcess {
  const child = spawn(process.execPath, ['--no-warnings', '--input-type=module', '--eval', WITH_PARENT_PORT], {
    env: { COMPANION_AGENT_PATH: '', ...env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    serialization: 'advanced',
  });
  // Like Electron's, it drops a message to a process that has ended.
  return Object.assign(child, {
    postMessage: (message: unknown) => void child.send(message as object, () => undefined),
  });
}
