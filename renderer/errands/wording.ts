import type { AccessLevel } from '#shared/agents/agent.ts';
import type { RunSummary } from '#shared/ipc/errands.ts';

export const ACCESS_LABELS: Record<AccessLevel, string> = {
  readOnly: 'Read only',
  default: 'Edit files',
  network: 'Edit, commands, network',
};

export const PLACE_LABELS: Record<RunSummary['place'], string> = {
  here: 'This computer',
  computer: 'Another computer',
  cloud: 'The cloud',
};

/** The last name in a path from any system. */
export function folderName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}
