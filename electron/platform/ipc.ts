import { type IpcMainEvent, type IpcMainInvokeEvent, ipcMain, type WebContents } from 'electron';
import { z } from 'zod';
import { type Bridge, CHANNELS } from '#shared/ipc/bridge.ts';
import type { MethodName } from '#shared/ipc/table.ts';
import { messageOf } from '#shared/result.ts';
import { factsOf } from '../log-facts.ts';
import type { Ipc, Log, ReplicaWorker } from '../services.ts';
import { APP_ORIGIN } from './protocol.ts';
import { type ConnectedWorker, connectWorker } from './worker-port.ts';

export interface PageIpc extends Ipc {
  firstAsked: Promise<void>;
  /** An `emit` that waits for a page which is still loading, at launch or after a crash. */
  deliver: Ipc['emit'];
  /** The page's questions wait for this, since it loads before the features that answer them. */
  startAnswering(): void;
}

export function createIpc(page: () => WebContents | undefined, log: Log): PageIpc {
  const started = Promise.withResolvers<void>();
  const table = started.promise.then(() => import('#shared/ipc/table.ts'));
  const handlers = new Map<string, (input: never) => unknown>();
  const states = new Map<string, () => unknown>();
  const changed = new Set<string>();
  const workers = new Set<ConnectedWorker>();
  const workerListeners: ((worker: ReplicaWorker) => void)[] = [];
  let listening = Promise.withResolvers<void>();
  let isListening = false;

  function checkSender({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): void {
    if (senderFrame !== page()?.mainFrame || senderFrame.origin !== APP_ORIGIN) {
      throw new Error('Only the app’s own page may call the main process.');
    }
  }

  function sendChangedStates(): void {
    for (const name of changed) page()?.send(CHANNELS.state, name, states.get(name)?.());
    changed.clear();
  }

  function onListening(contents: WebContents): void {
    isListening = true;
    listening.resolve();
    contents.once('render-process-gone', () => {
      isListening = false;
      listening = Promise.withResolvers();
    });
  }

  const emit: Ipc['emit'] = (name, payload) => {
    sendChangedStates();
    page()?.send(CHANNELS.event, name, payload);
    for (const worker of workers) worker.emit(name, payload);
  };

  ipcMain.handle(CHANNELS.snapshot, async (event) => {
    checkSender(event);
    if (!isListening) onListening(event.sender);
    await started.promise;
    return Object.fromEntries([...states].map(([name, read]) => [name, read()]));
  });

  const answer: Bridge['call'] = async (name, input) => {
    const { methods } = await table;
    const handler = handlers.get(name);
    if (!handler) return { error: `There is no method named ${name}.` };
    const parsed = methods[name as MethodName].input.safeParse(input);
    if (!parsed.success) return { error: z.prettifyError(parsed.error) };
    try {
      return { value: await handler(parsed.data as never) };
    } catch (thrown) {
      log.error('method failed', { name, ...factsOf(thrown) });
      return { error: messageOf(thrown) };
    } finally {
      // The caller sees the effect of its call by the time that it has the answer.
      sendChangedStates();
    }
  };

  ipcMain.handle(CHANNELS.call, (event, name: string, input: unknown) => {
    checkSender(event);
    return answer(name, input);
  });

  ipcMain.on(CHANNELS.port, (event, workspaceId: unknown) => {
    checkSender(event);
    const [port] = event.ports;
    if (!port) return;
    const worker = connectWorker(String(workspaceId), port, answer);
    workers.add(worker);
    worker.closed.addEventListener('abort', () => workers.delete(worker));
    for (const listener of workerListeners) listener(worker);
  });

  return {
    firstAsked: listening.promise,
    startAnswering: started.resolve,
    handle: (name, handler) => void handlers.set(name, handler),
    emit,
    onWorker: (listener) => void workerListeners.push(listener),
    deliver: (name, payload) => void listening.promise.then(() => emit(name, payload)),
    publish(name, store) {
      const markChanged = (): void => {
        if (changed.size === 0) setImmediate(sendChangedStates);
        changed.add(name);
      };
      states.set(name, store.getState);
      store.subscribe(markChanged);
      markChanged();
    },
  };
}
