import files from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { noop } from 'es-toolkit';

// Undoes a conversation in a process of its own, which is killed right after its Nth write to the folder.

const { request, folder, writes, ...options } = JSON.parse(process.argv[2]);
let left = writes;
for (const name of ['writeFile', 'rename', 'unlink', 'rmdir', 'mkdir', 'chmod', 'symlink']) {
  const real = files[name];
  files[name] = async (...args) => {
    const result = await real(...args);
    if (args.some((each) => String(each).startsWith(folder)) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return result;
  };
}
syncBuiltinESMExports();

const { createQueue } = await import('#electron/agents/queue.ts');
const { openChanges } = await import('#electron/errands/changes/changes.ts');
const log = { info: noop, warn: noop, error: noop };
await openChanges({ ...options, env: process.env, queue: createQueue(undefined), log }).undo(request);
