import { startConnections } from '../connections/start.ts';
import { agentChecks } from '../errands/checks.ts';
import type { LaunchOptions } from '../launch-options.ts';
import { putBackAfterRecovery } from '../local/backups/put-back.ts';
import type { Command } from '../platform/command-line/socket.ts';
import { addStoreChecks } from '../platform/damage-notices.ts';
import { addBasicChecks } from '../platform/diagnostics.ts';
import type { Shell } from '../platform/shell.ts';
import { startOutboxForExport } from '../workspace/outbox/export.ts';
import { serveLostItems } from '../workspace/replica/lost-items.ts';
import { startReplica } from '../workspace/replica/start.ts';
import { agentsOf } from './agents.ts';
import { ireneAgentsOf } from './features.ts';

const NO_STREAMS = {
  name: 'Streams',
  ok: false,
  detail: 'The app is not running, so none is open.',
  remedy: 'Start the app.',
};

/** Starts only what one command needs. Above all it takes no errand, since it quits in a moment. */
export function startForCommand(platform: Shell, options: LaunchOptions, command: Command): void {
  const connections = startConnections(platform, { ...options, headless: false });
  const { workspaces } = connections;
  if (command.name === 'export') {
    const outbox = startOutboxForExport({ platform, workspaces });
    const lost = serveLostItems({ ipc: platform.ipc, workspaces, outbox });
    putBackAfterRecovery(platform.profile, connections.localHost.id, lost);
    startReplica({ platform, workspaces, lost });
    platform.openReplicaOnly();
    return;
  }
  addBasicChecks(platform, workspaces);
  addStoreChecks(platform, connections.localHost);
  ireneAgentsOf(platform, connections, options);
  platform.control.addChecks(async () => {
    const agents = agentsOf(platform);
    await agents.refresh();
    return [NO_STREAMS, ...agentChecks(agents.getState())];
  });
}
