import { failure, type Result } from '#shared/result.ts';
import type { Log, UtilityProcess } from '../services.ts';
import { damageEvents } from '../storage/set-aside.ts';
import type { Commands, Notice, Request } from './messages.ts';

/** The utility process, as the main process talks to it. */
export interface Child {
  /** Throws the reason when the command fails or the process ends first. */
  ask<Name extends keyof Commands>(
    command: Name,
    ...input: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>>;
  exited: Promise<number>;
  kill(): void;
}

export function connectChild(utility: UtilityProcess, log: Log): Child {
  const waiting = new Map<number, (result: Result<unknown>) => void>();
  const exited = new Promise<number>((resolve) => utility.once('exit', resolve));
  const stopped = exited.then((code) => failure('failed', `The local workspace's server stopped, with code ${code}.`));
  let lastId = 0;

  utility.on('message', (message) => {
    const notice = message as Notice;
    if (notice.type === 'fault') log.error('local.fault', { kind: notice.kind });
    if (notice.type === 'setAside') damageEvents.emit('setAside');
    if (notice.type === 'answer') waiting.get(notice.id)?.(notice.result);
  });

  return {
    exited,
    kill: () => void utility.kill(),
    async ask(command, ...[input]) {
      const id = ++lastId;
      const answered = new Promise<Result<unknown>>((resolve) => waiting.set(id, resolve));
      utility.postMessage({ id, command, input } satisfies Request);
      const result = await Promise.race([answered, stopped]);
      waiting.delete(id);
      if (!result.ok) throw new Error(result.error);
      return result.value as never;
    },
  };
}
