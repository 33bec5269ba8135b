import type { Mutex } from 'es-toolkit';
import type { AgentHost } from '../../agents/host.ts';
import type { Steer } from '../../agents/turn.ts';
import type { Log } from '../../services.ts';
import type { Changes } from '../changes/changes.ts';
import type { WorktreeStore } from '../changes/worktrees/store.ts';
import type { Device } from '../device/device.ts';
import type { Timings } from '../device/timings.ts';
import type { FolderPolicy } from '../folders/policy.ts';
import type { Questions } from '../questions.ts';
import type { Journal } from './journal.ts';
import type { Settings } from './settings.ts';
import type { StoredRun } from './stored-run.ts';

/** What the runs of all workspaces share. */
export interface Computer {
  home: string;
  timings: Timings;
  settings: Settings;
  agents: AgentHost;
  changes: Changes;
  worktrees: WorktreeStore;
  /** Held while a run's folder is looked up, so that runs reach the queue in the order in which they came. */
  arrivalOrder: Mutex;
  questions: Questions;
  /** By the id of a run whose agent can be steered now. */
  steering: Map<string, Steer>;
  log: Log;
  policy(): Promise<FolderPolicy>;
  /** Called once for a run, when it has ended. */
  onEnded(run: StoredRun): void;
  /** Called once for a run, when it begins to wait for the user's approval. */
  onAsk(run: StoredRun): void;
}

/** What a run of one workspace works with. */
export interface RunContext extends Computer {
  device: Device;
  journal: Journal;
  workspaceId: string;
  offersBuiltIn: boolean;
}
