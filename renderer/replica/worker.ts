import { createBirpc } from 'birpc';
import { expose, proxy } from 'comlink';
import { isEqual } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { relayTransport } from '#shared/http/relay.ts';
import { callThrough } from '#shared/ipc/client.ts';
import { OPENING_STATUS, type ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Events } from '#shared/ipc/table.ts';
import type { MainEnd, WorkerEnd } from '#shared/ipc/worker-port.ts';
import { untilState } from '#shared/until-state.ts';
import { createEngine, type Engine, TIMINGS } from './engine.ts';
import { storageNameOf } from './names.ts';
import { readerOf } from './reader.ts';
import type { Notice } from './running-replica.ts';
import { workerIndexHost } from './search/index-host.ts';

/** `port` leads to the main process. It runs until the worker is ended, which the store takes like any kill. */
async function start(workspaceId: string, port: MessagePort, tellPage: (notice: Notice) => void): Promise<Engine> {
  const status = createStore<ReplicaStatus>(() => OPENING_STATUS);
  const ask = <Value>(question: (engine: Engine) => Promise<Value>): Promise<Value> => starting.then(question);

  const served: WorkerEnd = {
    ...readerOf(ask),
    reconnect: () => ask((engine) => engine.reconnect()),
    deliver(_event, payload) {
      const change = payload as Events['outbox.changed'];
      if (change.workspaceId === workspaceId) void ask((engine) => engine.applyPending(change));
    },
    async exportAtoms(exportId) {
      await untilState(status, ({ state }) => state !== 'loading');
      await ask((engine) =>
        engine.exportAtoms((lines, progress) => call('replica.exportLines', { exportId, lines, progress })),
      );
    },
  };
  const main = createBirpc<MainEnd, WorkerEnd>(served, {
    post: (message) => port.postMessage(message),
    on: (listener) => Object.assign(port, { onmessage: ({ data }: MessageEvent) => listener(data) }),
    timeout: -1,
  });
  const call = callThrough(main.call);

  function onNotice(notice: Notice): void {
    if (notice.type === 'release') void call('outbox.release', { workspaceId, keys: notice.keys });
    else if (notice.type === 'deleted') void call('outbox.noteDeleted', { workspaceId, atoms: notice.atoms });
    else if (notice.type !== 'status') tellPage(notice);
    else if (!isEqual(notice.status, status.getState())) {
      void call('replica.report', { workspaceId, status: notice.status });
      status.setState(notice.status, true);
      tellPage(notice);
    }
  }

  const name = storageNameOf(workspaceId);
  const starting = Promise.all([
    main.subscribe('outbox.changed'),
    call('replica.open', { workspaceId }),
    call('outbox.pending', { workspaceId }),
  ]).then(([, { userId }, pending]) =>
    createEngine({
      userId,
      pending,
      onNotice,
      keepLost: (items, isLast) => call('lost.keep', { workspaceId, items, isLast }),
      databaseName: name,
      indexHost: workerIndexHost(name),
      transport: relayTransport(workspaceId),
      timings: TIMINGS,
      signal: new AbortController().signal,
    }),
  );

  const engine = await starting;
  return proxy({
    ...engine,
    // The outbox's answer comes by way of the page, and can overtake its news of the same edits on the port.
    unstage: (keys) => void main.subscribe('outbox.changed').then(() => engine.unstage(keys)),
  } satisfies Engine);
}
export type StartEngine = typeof start;

expose(start);
