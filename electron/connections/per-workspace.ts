import { messageOf } from '#shared/result.ts';
import type { Workspace, Workspaces } from './workspace.ts';

/** Opens a part for each workspace, and finds it again by id until that workspace is signed out of. */
export function perWorkspace<Part>(
  workspaces: Pick<Workspaces, 'each'>,
  open: (workspace: Workspace) => Part,
): (workspaceId: string) => Part {
  const parts = new Map<string, Part | Error>();
  workspaces.each((workspace) => {
    try {
      parts.set(workspace.id, open(workspace));
    } catch (thrown) {
      // A store that will not open is left as it is, and must not take errands or other workspaces down with it.
      parts.set(
        workspace.id,
        new Error(`This workspace’s data in ${workspace.folder} cannot be opened: ${messageOf(thrown)}`),
      );
    }
    workspace.signal.addEventListener('abort', () => parts.delete(workspace.id));
  });
  return (workspaceId) => {
    const part = parts.get(workspaceId) ?? new Error('That workspace is not signed in.');
    if (part instanceof Error) throw part;
    return part;
  };
}
