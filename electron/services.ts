import type { StoreApi } from 'zustand/vanilla';
import type { Transport } from '#shared/http/transport.ts';
import type { Check } from '#shared/ipc/app.ts';
import type { Events, MethodName, MethodOutput, ParsedInput, States } from '#shared/ipc/table.ts';
import type { WorkerEnd } from '#shared/ipc/worker-port.ts';

/** What the platform offers to features, which never import `electron` themselves. */
export interface Platform {
  /** The private folder that holds all state. */
  profile: string;
  ipc: Ipc;
  log: Log;
  desktop: Desktop;
  tray: TrayMenu;
  power: Power;
  lifecycle: Lifecycle;
  control: Control;
  relay: Relay;
  keyring: Keyring;
  /** Honours system proxies, sends no cookies and follows no redirect. */
  fetchFor(lane: Lane): Fetch;
  /** The system's proxy for `url`, in PAC form: `DIRECT`, or `PROXY host:port`, several parted by `;`. */
  proxyFor(url: string): Promise<string>;
  forkLocalServer(): UtilityProcess;
}

export type Unsubscribe = () => void;
export type Fetch = (url: string, init?: RequestInit) => Promise<Response>;

/** Chromium allows six connections to a host. Each lane has its own six, and event streams count against none. */
export type Lane = 'device' | 'app';

export interface Ipc {
  handle<Name extends MethodName>(
    name: Name,
    handler: (input: ParsedInput<Name>) => MethodOutput<Name> | Promise<MethodOutput<Name>>,
  ): void;
  /** Lost while no page is loaded: what must arrive belongs in a state. */
  emit<Name extends keyof Events>(name: Name, payload: Events[Name]): void;
  publish<Name extends keyof States>(name: Name, store: Pick<StoreApi<States[Name]>, 'getState' | 'subscribe'>): void;
  /** A replica's worker has opened its port, on which it can call the same methods as the page. */
  onWorker(listener: (worker: ReplicaWorker) => void): void;
}

export interface ReplicaWorker {
  workspaceId: string;
  replica: WorkerEnd;
  /** Aborted when the worker has ended. */
  closed: AbortSignal;
}

/** Give it ids, codes and counts: never a secret, a path, or anything that a user or an agent wrote. */
export type Log = Record<'info' | 'warn' | 'error', (event: string, facts?: LogFacts) => void>;
export type LogFacts = Record<string, string | number | boolean | undefined>;

export interface Desktop {
  showWindow(route?: string, workspaceId?: string): void;
  /** A click opens `route`, in that workspace if one is named. Callers remember what they have announced. */
  notify(notice: { title: string; body: string; route: string; workspaceId?: string }): void;
  confirm(question: { message: string; detail: string; action: string }): Promise<boolean>;
  pickFolder(): Promise<string | undefined>;
  /** Only the last segment of `suggestedName` is used; the user chooses the place. */
  pickSavePath(suggestedName: string): Promise<string | undefined>;
  showInFileManager(path: string): void;
  /** Ignores anything but a web or mail link. */
  openLink(url: string): void;
  /** False when another program holds the shortcut. */
  registerGlobalShortcut(accelerator: string, action: () => void): boolean;
}

export interface TrayItem {
  label: string;
  /** An item with no action is a caption. */
  action?(): void;
  checked?: boolean;
}

export interface TraySection {
  mood?: 'attention' | 'busy' | 'paused' | 'offline';
  items: TrayItem[];
}

export interface TrayMenu {
  setSection(name: 'account' | 'errands' | 'irene' | 'capture', section: TraySection): void;
}

export interface Power {
  /** Keeps the computer from sleeping until the returned function is called. */
  keepAwake(): Unsubscribe;
  onWake(listener: () => void): Unsubscribe;
}

export interface Lifecycle {
  /** `reason` gives a sentence when quitting now would interrupt something; the user is then asked first. */
  askBeforeQuit(reason: () => string | undefined | Promise<string | undefined>): void;
  /** Steps run one after another, the last registered first. */
  onQuit(step: () => void | Promise<void>): void;
}

/** Tells whoever ran a command how it is going, as a line on their standard error. */
export type Say = (line: string) => void;

/** Answers command lines from other launches of this profile. */
export interface Control {
  /** Adds top-level keys to what `--status` prints. */
  addStatus(part: () => Record<string, unknown>): void;
  /** Serves `--export FILE`. It resolves when the file is complete, and throws the reason when it cannot be. */
  onExport(write: (file: string, say: Say) => Promise<void>): void;
  /** Adds lines to Diagnostics and `--doctor`. */
  addChecks(run: () => Promise<Check[]> | Check[]): void;
}

export type { Check };

/** Lets the renderer and its workers reach `transport` at `/relay/<id>/…` without holding its credentials. */
export interface Relay {
  add(id: string, transport: Transport): Unsubscribe;
}

/** The operating system's keyring. */
export interface Keyring {
  isAvailable(): boolean;
  encrypt(text: string): string;
  /** Throws while the keyring is locked. */
  decrypt(sealed: string): string;
}

export interface UtilityProcess {
  postMessage(message: unknown): void;
  on(event: 'message', listener: (message: unknown) => void): unknown;
  once(event: 'exit', listener: (code: number) => void): unknown;
  kill(): boolean;
}
