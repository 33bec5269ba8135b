import { expose, proxy } from 'comlink';
import { relayTransport } from '#shared/http/relay.ts';
import type { PendingSnapshot } from '#shared/outbox/edit.ts';
import { createEngine, type Engine, type EngineOptions, TIMINGS } from './engine.ts';
import { storageNameOf } from './names.ts';
import { workerIndexHost } from './search/index-host.ts';
import type { Notice } from './session.ts';

/** It runs until the worker is ended, which the store takes like any kill. */
function start(
  workspaceId: string,
  userId: string,
  pending: PendingSnapshot,
  onNotice: (notice: Notice) => void,
  keepLost: EngineOptions['keepLost'],
): Engine {
  const name = storageNameOf(workspaceId);
  return proxy(
    createEngine({
      userId,
      pending,
      onNotice,
      keepLost,
      databaseName: name,
      indexHost: workerIndexHost(name),
      transport: relayTransport(workspaceId),
      timings: TIMINGS,
      signal: new AbortController().signal,
    }),
  );
}
export type StartEngine = typeof start;

expose(start);
