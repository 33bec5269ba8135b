import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { isEqual } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { Transport } from '#shared/http/transport.ts';
import type { States } from '#shared/ipc/table.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import { factsOf } from '../log-facts.ts';
import type { Lane, Platform } from '../services.ts';
import type { Workspace, Workspaces } from './workspace.ts';

export interface Registry extends Workspaces {
  summaryOf(id: string): WorkspaceSummary | undefined;
  add(summary: WorkspaceSummary, transport: (lane: Lane) => Transport): void;
  update(id: string, change: Partial<WorkspaceSummary>): void;
  reconnect(id: string): void;
  signOut(id: string, choice: { erase: boolean }): Promise<void>;
}

interface Entry {
  workspace: Workspace;
  lifetime: AbortController;
  reconnectListeners: Set<() => void>;
  signOutSteps: Parameters<Workspace['beforeSignOut']>[0][];
}

/** The open workspaces, whatever their kind. */
export function createRegistry(
  platform: Pick<Platform, 'profile' | 'relay' | 'power' | 'lifecycle' | 'log'>,
): Registry {
  const store = createStore<States['workspaces']>(() => ({ all: [], shownId: undefined }));
  const entries = new Map<string, Entry>();
  const features: ((workspace: Workspace) => void)[] = [];

  function entryOf(id: string): Entry {
    const entry = entries.get(id);
    if (!entry) throw new Error('That workspace is not signed in.');
    return entry;
  }

  function reconnect(id: string): void {
    for (const listener of entries.get(id)?.reconnectListeners ?? []) listener();
  }

  platform.power.onWake(() => {
    for (const id of entries.keys()) reconnect(id);
  });
  platform.lifecycle.onQuit(() => {
    for (const { lifetime } of entries.values()) lifetime.abort();
  });

  return {
    store,
    reconnect,
    get: (id) => entryOf(id).workspace,
    summaryOf: (id) => store.getState().all.find((summary) => summary.id === id),
    each(attach) {
      features.push(attach);
      for (const { workspace } of [...entries.values()]) attach(workspace);
    },
    add(summary, transport) {
      const { id, kind, userId } = summary;
      const folder = join(platform.profile, 'workspaces', id);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const lifetime = new AbortController();
      const reconnectListeners: Entry['reconnectListeners'] = new Set();
      const signOutSteps: Entry['signOutSteps'] = [];
      const workspace: Workspace = {
        id,
        kind,
        userId,
        folder,
        transport,
        signal: lifetime.signal,
        beforeSignOut: (step) => signOutSteps.push(step),
        onReconnect(listener) {
          reconnectListeners.add(listener);
          return () => reconnectListeners.delete(listener);
        },
      };
      entries.set(id, { workspace, lifetime, reconnectListeners, signOutSteps });
      lifetime.signal.addEventListener('abort', platform.relay.add(id, transport('app')));
      store.setState(({ all, shownId }) => ({ all: [...all, summary], shownId: shownId ?? id }));
      for (const attach of features) attach(workspace);
    },
    update(id, change) {
      const all = store.getState().all.map((summary) => (summary.id === id ? { ...summary, ...change } : summary));
      if (!isEqual(all, store.getState().all)) store.setState({ all });
    },
    async signOut(id, choice) {
      const { signOutSteps, lifetime } = entryOf(id);
      const logFailure = (thrown: unknown): void => platform.log.error('sign-out step failed', factsOf(thrown));
      await Promise.all(signOutSteps.splice(0).map((step) => step(choice).catch(logFailure)));
      lifetime.abort();
      entries.delete(id);
      const all = store.getState().all.filter((summary) => summary.id !== id);
      store.setState(({ shownId }) => ({ all, shownId: shownId === id ? all[0]?.id : shownId }));
    },
  };
}
