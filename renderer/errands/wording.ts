import { mainState } from '#renderer/app/main-state.ts';
import type { AccessLevel } from '#shared/agents/agent.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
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

export const READ_ONLY_HINT = 'The agent looks and plans, and changes nothing.';

export function agentLabel(agentId: string): string {
  const known = [...mainState.getState().computer.discovery.agents, BUILT_IN_AGENT];
  return known.find(({ id }) => id === agentId)?.label ?? agentId;
}

/** The last name in a path from any system. */
export function folderName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}
