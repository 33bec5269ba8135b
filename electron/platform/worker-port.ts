import { createBirpc } from 'birpc';
import type { MessagePortMain } from 'electron';
import type { MainEnd, WorkerEnd } from '#shared/ipc/worker-port.ts';
import type { ReplicaWorker } from '../services.ts';

export interface ConnectedWorker extends ReplicaWorker {
  /** Passes an event on, if the worker has asked for those of that name. */
  emit(name: string, payload: unknown): void;
}

/** The main process's end of a replica worker's port. Comlink would let the other end reach any property from here. */
export function connectWorker(workspaceId: string, port: MessagePortMain, call: MainEnd['call']): ConnectedWorker {
  const events = new Set<string>();
  const closing = new AbortController();
  const served: MainEnd = Object.assign(Object.create(null), {
    call,
    subscribe: (name: string) => void events.add(name),
  });
  const replica = createBirpc<WorkerEnd, MainEnd>(served, {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', ({ data }) => listener(data)),
    eventNames: ['deliver'],
    timeout: -1,
  });
  port.once('close', () => {
    events.clear();
    closing.abort();
    replica.$close();
  });
  port.start();
  return {
    workspaceId,
    replica,
    closed: closing.signal,
    emit: (name, payload) => events.has(name) && void replica.deliver(name, payload),
  };
}
