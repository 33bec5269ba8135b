import { limitAsync } from 'es-toolkit';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { Transport } from '#shared/http/transport.ts';
import type { DeviceState } from '#shared/ipc/errands.ts';
import { removeDevice } from '#shared/worklyn/device-client.ts';
import type { DeviceReport, WorkEvent } from '#shared/worklyn/errand.ts';
import { followWork } from '#shared/worklyn/errand-events.ts';
import type { Workspace } from '../../connections/workspace.ts';
import type { Log } from '../../services.ts';
import { keepTrying, type Link, until } from '../../waiting.ts';
import { type Heartbeat, startHeartbeat } from './heartbeat.ts';
import { openIdentity } from './identity.ts';
import type { Timings } from './timings.ts';

/** This computer as one workspace's server knows it. */
export interface Device extends Link, Pick<StoreApi<DeviceState>, 'getState' | 'subscribe'> {
  timings: Timings;
  transport: Transport;
  /** For reports, of which any number can be owed after an outage: it opens few connections at a time. */
  narrowTransport: Transport;
  /** Aborted when the device has gone quiet for good. */
  signal: AbortSignal;
  beat: Heartbeat['beat'];
  /** Goes quiet, and tells the server that this computer is gone. */
  remove(): Promise<void>;
}

interface DeviceOptions {
  workspace: Pick<Workspace, 'folder' | 'signal' | 'transport' | 'onReconnect'>;
  timings: Timings;
  log: Log;
  report(): DeviceReport;
  onWork(event: WorkEvent): void;
}

/** Keeps the heartbeat going and the work stream open, until the workspace closes. */
export function connectDevice({ workspace, timings, log, report, onWork }: DeviceOptions): Device {
  const transport = workspace.transport('device');
  const identity = openIdentity(workspace.folder);
  const removal = new AbortController();
  const signal = AbortSignal.any([workspace.signal, removal.signal]);
  const reconnects = createStore(() => ({}));
  const reconnect = (): void => reconnects.setState({});
  workspace.onReconnect(reconnect);
  const link = { timings, onReconnect: reconnects.subscribe };
  const workspaceLink = { timings, onReconnect: (listener: () => void) => workspace.onReconnect(listener) };
  const heartbeat = startHeartbeat({ transport, identity, link: workspaceLink, signal, report, onGap: reconnect });

  const state = createStore<DeviceState>(() => ({ id: identity.id(), live: false }));
  let stream: { isOpen: boolean; problem?: string } = { isOpen: false };
  function publish(): void {
    const problem = heartbeat.getState().problem ?? stream.problem;
    const next = { id: identity.id(), live: stream.isOpen && !problem, problem };
    const last = state.getState();
    if (next.id !== last.id) reconnect();
    if (next.id !== last.id || next.live !== last.live || next.problem !== last.problem) state.setState(next);
  }
  heartbeat.subscribe(publish);

  // The server refuses the work stream of a computer that it has not heard from.
  void keepTrying(link, signal, async (attempt) => {
    await until(() => heartbeat.getState().acknowledged > 0, [heartbeat], attempt);
    const ended = await followWork(transport, identity.id(), {
      signal: attempt,
      idleMs: timings.idleMs,
      onEvent: onWork,
      onSetAside: () => log.warn('work event set aside'),
      onOpen() {
        stream = { isOpen: true };
        publish();
      },
    });
    stream = { isOpen: false, problem: ended.ok ? undefined : ended.error };
    publish();
    if (!ended.ok && ended.code === 'notFound') await heartbeat.beat(attempt);
    return undefined;
  });

  return {
    ...link,
    getState: state.getState,
    subscribe: state.subscribe,
    transport,
    narrowTransport: limitAsync(transport, 2),
    signal,
    beat: heartbeat.beat,
    async remove() {
      // A beat that arrived after the removal would bring the computer back.
      await heartbeat.halt();
      removal.abort();
      const removed = await removeDevice(transport, identity.id(), { timeoutMs: timings.farewellMs });
      if (!removed.ok) log.warn('device not removed', { code: removed.code });
    },
  };
}
