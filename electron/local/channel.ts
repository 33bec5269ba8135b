import { type BirpcReturn, createBirpc } from 'birpc';
import type { BackupList, BackupSummary } from '#shared/ipc/storage.ts';
import type { Log, UtilityProcess } from '../services.ts';
import { damageEvents } from '../storage/set-aside.ts';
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

/** What the utility process tells the main process unasked. */
export interface Reports {
  onSetAside(): void;
  /** `kind` is an error's code or name: its message could hold a user's text. */
  onFault(kind: string): void;
}

export interface Port {
  postMessage(message: unknown): void;
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

/** Offers `functions` to the other process, and gives that one's. The port carries both channels. */
export function openChannel<Remote extends object, Local extends object>(
  port: Port,
  name: 'commands' | 'agents',
  functions: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(functions, {
    timeout: -1,
    post: (message) => port.postMessage({ [name]: message }),
    on: (listener) => void port.on('message', (message) => Object(message)[name] && listener(Object(message)[name])),
  });
}

/** The utility process, as the main process talks to it. */
export interface Child {
  /** Each throws the reason when it fails or the process ends first. */
  commands: Commands;
  exited: Promise<number>;
  kill(): void;
}

export function connectChild(utility: UtilityProcess, log: Log): Child {
  const commands = openChannel<Commands, Reports>(utility, 'commands', {
    onSetAside: () => void damageEvents.emit('setAside'),
    onFault: (kind) => log.error('local.fault', { kind }),
  });
  const exited = new Promise<number>((resolve) => utility.once('exit', resolve));
  void exited.then((code) => commands.$close(new Error(`The local workspace's server stopped, with code ${code}.`)));
  return { commands, exited, kill: () => void utility.kill() };
}
