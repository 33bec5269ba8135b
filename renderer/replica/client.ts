import { proxy, transfer, wrap } from 'comlink';
import { delay, noop } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { CHANNELS } from '#shared/ipc/bridge.ts';
import { call } from '#shared/ipc/client.ts';
import { OPENING_STATUS, type ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Edit } from '#shared/outbox/edit.ts';
import type { Result } from '#shared/result.ts';
import type { NewEdit, Replica } from './api.ts';
import type { Engine } from './engine.ts';
import { readerOf } from './reader.ts';
import type { Notice } from './running-replica.ts';
import type { StartEngine } from './worker.ts';

/** An edit reaches the disk without its `baseCursor` sooner than wait for a busy or broken store. */
const STAGE_PATIENCE_MS = 200;
/** A delete waits longer, since without its `seen` only clocks can tell what was written after it. */
const DELETE_PATIENCE_MS = 3000;

function openPortToMain(workspaceId: string): MessagePort {
  const { port1, port2 } = new MessageChannel();
  window.postMessage({ channel: CHANNELS.port, workspaceId }, { transfer: [port2] });
  return port1;
}

/** The UI thread's end of a replica. It starts the worker, and gives it a port of its own to the main process. */
export function connectReplica(workspaceId: string, signal: AbortSignal): Replica {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  // Chromium takes a while to open an origin's IndexedDB files, which can pass while the worker loads.
  indexedDB.databases().catch(noop);
  const status = createStore<ReplicaStatus>(() => OPENING_STATUS);
  const listeners = new Set<(notice: Notice) => void>();
  let lastEdit: Promise<unknown> = Promise.resolve();

  function listen(listener: (notice: Notice) => void): () => void {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  function onNotice(notice: Notice): void {
    if (notice.type === 'status') status.setState(notice.status, true);
    for (const listener of [...listeners]) listener(notice);
  }

  const port = openPortToMain(workspaceId);
  const starting: Promise<Engine> = wrap<StartEngine>(worker)(workspaceId, transfer(port, [port]), proxy(onNotice));
  const ask = <Value>(question: (engine: Engine) => Value | Promise<Value>): Promise<Value> => starting.then(question);

  function edit(newEdits: NewEdit[]): Promise<Result> {
    const edits = newEdits.map((each): Edit => ({ ...each, key: crypto.randomUUID() }));
    const staging = ask((engine) => engine.stage(edits)).catch(() => edits);
    const deletes = edits.some(({ patch }) => patch.set?.deleted);
    const patience = deletes ? DELETE_PATIENCE_MS : STAGE_PATIENCE_MS;
    const based = deletes || edits.some(({ base }) => base) ? Promise.race([staging, delay(patience)]) : undefined;
    // Edits reach the outbox in the order in which they were made.
    const sending = Promise.all([based, lastEdit]).then(([ready = edits]) => ({
      answer: call('outbox.queue', { workspaceId, edits: ready }),
    }));
    lastEdit = sending;
    const unstage = (): void => void ask((engine) => engine.unstage(edits.map(({ key }) => key)));
    return sending.then(({ answer }) => answer).finally(unstage);
  }

  signal.addEventListener('abort', () => worker.terminate());

  return {
    edit,
    ...readerOf(ask),
    getStatus: status.getState,
    onStatus: status.subscribe,
    onChange: (listener) => listen((notice) => notice.type === 'change' && listener(notice.changes)),
    onMessages: (listener) => listen((notice) => notice.type === 'messages' && listener(notice.oldestAt)),
  };
}
