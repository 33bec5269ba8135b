import { createContext, use } from 'react';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';

export const WorkspaceContext = createContext<WorkspaceSummary | undefined>(undefined);

/** The workspace on screen. Its id never changes under a component: the shell remounts on a switch. */
export function useWorkspace(): WorkspaceSummary {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error('No workspace is open.');
  return workspace;
}
