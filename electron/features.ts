import { startConnections } from './connections/start.ts';
import type { Command } from './control/socket.ts';
import { addBasicChecks } from './diagnostics/checks.ts';
import type { LaunchOptions } from './launch-options.ts';
import type { Shell } from './platform/shell.ts';

export async function startFeatures(platform: Shell, options: LaunchOptions): Promise<void> {
  const { workspaces } = startConnections(platform, options);
  addBasicChecks(platform, workspaces);
  platform.present(options);
}

/** Starts only what one command needs. Above all it takes no errand, since it quits in a moment. */
export async function startForCommand(platform: Shell, options: LaunchOptions, command: Command): Promise<void> {
  const { workspaces } = startConnections(platform, { ...options, headless: false });
  if (command.name === 'export') platform.openReplicaOnly();
  else addBasicChecks(platform, workspaces);
}
