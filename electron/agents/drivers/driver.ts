import type { AgentOffer, Extension } from '#shared/agents/agent.ts';
import type { Confinement } from '../confinement/confinement.ts';
import type { Environment } from '../environment.ts';
import type { AgentMessage, AgentSetup, FailureCode, Permission, PermissionRequest, Steer } from '../turn.ts';
import type { TurnReport } from '../turn-report.ts';

/** An agent as it is installed on this computer. */
export interface Installation {
  path: string;
  env: Environment;
  home: string;
  /** The app's own folder, as a real path. It holds credentials, so the agent is kept from reading it. */
  profile: string;
}

/** Runs the agent for a short question about itself. */
export type Probe = (args: string[], env?: Environment) => Promise<{ ok: boolean; stdout: string }>;

export interface LaunchRequest extends AgentSetup {
  resume?: string;
  /** It is started only to list its models and commands, so none of the user's hooks should take it for a session. */
  isOnlyDescribed?: boolean;
  installation: Installation;
  confinement: Confinement;
}

/** A driver's way to the agent's process, and to the turn that is under way. */
export interface AgentLink {
  /** Writes one line of JSON to the agent. */
  send(message: object): void;
  /** Read it anew for each use: it belongs to the current turn. Between turns, what is told to it is dropped. */
  readonly report: TurnReport;
  /** Never rejects. A denial is reported for the driver. `withdrawn` takes the question back. */
  ask(request: PermissionRequest, withdrawn?: AbortSignal): Promise<Permission>;
}

/** How the agent says that a turn ended. With no `code`, one is worked out from `error`. */
export type Verdict =
  | { ok: true }
  /** `resetsAt` is when a usage limit ends, in milliseconds since 1970. */
  | { ok: false; error: string; code?: FailureCode; resetsAt?: number };

/** One agent process, which takes one turn after another in the same session. A rejection fails the turn. */
export interface AgentConnection {
  /** Takes each line of output. */
  read(line: string): void;
  /** Takes each line of stderr. A line for which it gives true is never quoted in an error. */
  readLog?(line: string): unknown;
  /** Shakes hands, and opens or resumes the session. It is called once, and contacts no model. */
  open(): Promise<void>;
  prompt(message: AgentMessage): Promise<Verdict>;
  steer?: Steer;
  /** For an agent whose session would suffer if it were only killed. `prompt` must then settle. */
  interrupt?(): void;
  /** What the open session offers. It contacts no model. */
  describe?(): Promise<AgentOffer>;
}

export interface Launch {
  args: string[];
  /** Added to the installation's variables. `undefined` removes one. */
  env?: Record<string, string | undefined>;
  /** In place of the folder. */
  cwd?: string;
  connect(link: AgentLink): AgentConnection;
  /** Called once the agent's processes are gone. It never rejects. */
  tidyUp?(): Promise<void>;
}

/** All that is particular to one agent CLI. */
export interface Driver {
  /** Also the name of its command. */
  id: string;
  label: string;
  /** Only an agent that the user added has this, in place of `id`: a name to look for, or a full path. */
  command?: string;
  install: string;
  signIn: string;
  isSignedIn(probe: Probe, installation: Installation): Promise<boolean | undefined>;
  /** Set for an agent that would contact a provider even when signed out. */
  needsSignInCheck?: boolean;
  /** Exit codes that mean so, for an agent whose messages do not say. */
  signedOutCodes?: number[];
  /** Matches the names of the processes that the agent starts for its own use, and keeps between turns. */
  helperProcesses?: RegExp;
  /** What this version, on this system, cannot do: a sentence each, for the user. */
  shortcomings?(version: string | undefined, installation: Installation): Promise<string[]>;
  /** What `runsExtensions` would turn on in `folder`. Nothing is run to find out. */
  listExtensions?(folder: string, installation: Installation): Promise<Extension[]>;
  /** What the agent would get wrong about these paths, trusted or not, as the rest of a sentence about it. */
  misreads?(folder: string, installation: Installation): string | undefined;
  /** Why the agent cannot work safely in `folder` until it is trusted, in the same form. */
  objectTo?(folder: string, installation: Installation): Promise<string | undefined>;
  launch(request: LaunchRequest): Promise<Launch>;
}
