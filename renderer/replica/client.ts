import { proxy, wrap } from 'comlink';
import { delay, isEqual, noop } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { call, onEvent } from '#shared/ipc/client.ts';
import { OPENING_STATUS, type ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Events } from '#shared/ipc/table.ts';
import type { Edit } from '#shared/outbox/edit.ts';
import { messageOf, type Result } from '#shared/result.ts';
import type { NewEdit, Replica } from './api.ts';
import type { Engine } from './engine.ts';
import type { Notice } from './session.ts';
import type { StartEngine } from './worker.ts';

/** An edit reaches the disk without its `baseCursor` sooner than wait for a busy or broken store. */
const STAGE_PATIENCE_MS = 200;
/** A delete waits longer, since without its `seen` only clocks can tell what was written after it. */
const DELETE_PATIENCE_MS = 3000;

/** The UI thread's end of a replica: it starts the worker, and carries messages between it and the main process. */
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
    if (notice.type === 'release') void call('outbox.release', { workspaceId, keys: notice.keys });
    if (notice.type === 'deleted') void call('outbox.noteDeleted', { workspaceId, atoms: notice.atoms });
    if (notice.type === 'status' && !isEqual(notice.status, status.getState())) {
      status.setState(notice.status, true);
      void call('replica.report', { workspaceId, status: notice.status });
    }
    for (const listener of [...listeners]) listener(notice);
  }

  const starting = Promise.all([call('replica.open', { workspaceId }), call('outbox.pending', { workspaceId })]).then(
    ([{ userId }, pending]): Promise<Engine> =>
      wrap<StartEngine>(worker)(
        workspaceId,
        userId,
        pending,
        proxy(onNotice),
        proxy((items, isLast) => call('lost.keep', { workspaceId, items, isLast })),
      ),
  );
  const ask = <Value>(question: (engine: Engine) => Value | Promise<Value>): Promise<Value> => starting.then(question);

  function subscribe<Name extends 'outbox.changed' | 'replica.reconnect' | 'replica.export'>(
    name: Name,
    listener: (event: Events[Name]) => unknown,
  ): void {
    signal.addEventListener(
      'abort',
      onEvent(name, (event) => event.workspaceId === workspaceId && listener(event)),
    );
  }

  function untilNotLoading(): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (status.getState().state === 'loading') return;
        unsubscribe();
        resolve();
      };
      const unsubscribe = status.subscribe(check);
      check();
    });
  }

  async function serveExport(exportId: string): Promise<void> {
    await untilNotLoading();
    const write = proxy((lines: string) => call('replica.exportLines', { exportId, lines }));
    const error = await ask((engine) => engine.exportAtoms(write)).then(() => undefined, messageOf);
    await call('replica.exportEnd', { exportId, error });
  }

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

  subscribe('outbox.changed', (change) => ask((engine) => engine.applyPending(change)));
  subscribe('replica.reconnect', () => ask((engine) => engine.reconnect()));
  subscribe('replica.export', ({ exportId }) => serveExport(exportId));
  signal.addEventListener('abort', () => worker.terminate());

  return {
    edit,
    list: (query) => ask((engine) => engine.list(query)),
    getMany: (ids) => ask((engine) => engine.getMany(ids)),
    detail: (id) => ask((engine) => engine.detail(id)),
    search: (query) => ask((engine) => engine.search(query)),
    prepareSearch: () => ask((engine) => engine.prepareSearch()),
    prioritize: (id) => ask((engine) => engine.prioritize(id)),
    readAgain: () => ask((engine) => engine.readAgain()),
    getStatus: status.getState,
    onStatus: status.subscribe,
    onChange: (listener) => listen(({ type }) => type === 'change' && listener()),
    onMessages: (listener) => listen((notice) => notice.type === 'messages' && listener(notice.oldestAt)),
  };
}
