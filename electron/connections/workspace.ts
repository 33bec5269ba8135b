import type { StoreApi } from 'zustand/vanilla';
import type { Transport } from '#shared/http/transport.ts';
import type { States } from '#shared/ipc/table.ts';
import type { Lane, Unsubscribe } from '../services.ts';

/** A workspace from sign-in to sign-out. It outlives a 401, so that nothing which waits for it is lost. */
export interface Workspace {
  id: string;
  kind: 'local' | 'server';
  userId: string;
  /** Where features keep this workspace's files. It is still there after signing out and in again. */
  folder: string;
  /** Aborted on sign-out and on quit, after the features' own steps. */
  signal: AbortSignal;
  transport(lane: Lane): Transport;
  /** Fires when a retry is worth it now: on wake, on a new token, and when the local server has restarted. */
  onReconnect(listener: () => void): Unsubscribe;
  /** Steps run while the token still works. With `erase`, the user wants no copy of the account left here. */
  beforeSignOut(step: (choice: { erase: boolean }) => Promise<void>): void;
}

export interface Workspaces {
  store: StoreApi<States['workspaces']>;
  /** Throws for an id that is not signed in. */
  get(id: string): Workspace;
  /** Calls `attach` once for every workspace, on screen or not: those open now, and those opened later. */
  each(attach: (workspace: Workspace) => void): void;
}
