export interface OutboxCounts {
  /** Edits and messages that the server does not have yet, refused ones included. */
  unsent: number;
  refused: number;
  /** Texts that both sides changed, until the user has looked at them. */
  conflicts: number;
  /** Why sending is held up. */
  problem?: string;
}

export interface UnsentItem {
  key: string;
  kind: 'edit' | 'message';
  /** `held`: it depends on something that was refused. */
  state: 'waiting' | 'held' | 'refused';
  /** What it does, such as "New task". */
  action: string;
  /** The atom that it changes, or the task that it is written under. */
  atomId?: string;
  /** All that the user typed into it. */
  text: string;
  files: { name: string; stagedId: string }[];
  reason?: string;
  canRetry: boolean;
  /** A delete that the app held back itself. A retry means "delete anyway". */
  isQuestion?: boolean;
  canSaveAsNew: boolean;
  queuedAt: number;
}
