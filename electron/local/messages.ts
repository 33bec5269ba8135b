import type { Result } from '#shared/result.ts';

export interface StartOptions {
  folder: string;
  userId: string;
  token: string;
  preferredPort: number;
}

/** What the main process can ask of the utility process, with each answer. */
export interface Commands {
  start(options: StartOptions): Promise<{ url: string; port: number; hasSample: boolean }>;
  startIrene(options: Omit<StartOptions, 'userId'>): Promise<{ url: string; port: number }>;
  setSample(isWanted: boolean): Promise<void>;
  close(): Promise<void>;
}

export interface Request {
  id: number;
  command: keyof Commands;
  input: unknown;
}

export type Notice =
  | { type: 'answer'; id: number; result: Result<unknown> }
  /** `kind` is an error's code or name: its message could hold a user's text. */
  | { type: 'fault'; kind: string };
