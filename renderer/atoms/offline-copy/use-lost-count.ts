import { useMain } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';

export function useLostCount(): number {
  const { id } = useWorkspace();
  return useMain('lost')[id] ?? 0;
}
