/** A Worklyn account on one server, or the local workspace. */
export interface WorkspaceSummary {
  /** Stable for one server and account, and safe in a file or database name. */
  id: string;
  kind: 'local' | 'server';
  label: string;
  url: string;
  userId: string;
  /** `expired`: the server answers 401. `missing`: no token is at hand. `locked`: the keyring will not give it. */
  credential: 'present' | 'expired' | 'missing' | 'locked';
}

export const workspacesMethods = {};

export type WorkspacesStates = {
  workspaces: { all: WorkspaceSummary[]; shownId: string | undefined };
};
