import type { BackupList, BackupSummary } from '#shared/ipc/storage.ts';
import type { Result } from '#shared/result.ts';
import type { StoreCheck } from '../storage/stores.ts';

export interface StartOptions {
  folder: string;
  userId: string;
  token: string;
  preferredPort: number;
}

/** What the main process can ask of the utility process, with each answer. */
export interface Commands {
  prepare(options: { profile: string; isCreated: boolean }): Promise<{ wasRecovered: boolean }>;
  start(options: StartOptions): Promise<{ url: string; port: number; hasSample: boolean }>;
  startIrene(options: Omit<StartOptions, 'userId'>): Promise<{ url: string; port: number }>;
  setSample(isWanted: boolean): Promise<void>;
  listBackups(profile: string): Promise<BackupList>;
  close(): Promise<void>;
  /** These three take long, so each is asked of a process of its own, which serves nothing. */
  backUp(options: { profile: string; reason: BackupSummary['reason'] }): Promise<void>;
  restore(options: { profile: string; id: string }): Promise<void>;
  checkStores(profile: string): Promise<StoreCheck[]>;
}

export interface Request {
  id: number;
  command: keyof Commands;
  input: unknown;
}

export type Notice =
  | { type: 'answer'; id: number; result: Result<unknown> }
  | { type: 'setAside' }
  /** `kind` is an error's code or name: its message could hold a user's text. */
  | { type: 'fault'; kind: string };
