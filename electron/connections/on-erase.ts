import type { Workspace } from './workspace.ts';

/** Runs `work` when a sign-out that erases has closed the workspace, so that nothing under way can add to it again. */
export function onErase(
  { beforeSignOut, signal }: Pick<Workspace, 'beforeSignOut' | 'signal'>,
  work: () => void,
): void {
  beforeSignOut(async ({ erase }) => {
    if (erase) signal.addEventListener('abort', work);
  });
}
