import { join } from 'node:path';
import { type Agents, openAgents } from './agents/agents.ts';
import { type Connections, startConnections } from './connections/start.ts';
import type { Command } from './control/socket.ts';
import { addBasicChecks } from './diagnostics/checks.ts';
import { agentChecks } from './errands/checks.ts';
import { startErrands } from './errands/start.ts';
import { fileAnswers } from './handoff/file-answers.ts';
import { serveDueNotices } from './home/due-notices.ts';
import { connectIrene } from './irene/connect.ts';
import { startIrene } from './irene/start.ts';
import type { LaunchOptions } from './launch-options.ts';
import { startOutboxForExport } from './outbox/export.ts';
import { startOutbox } from './outbox/start.ts';
import type { Shell } from './platform/shell.ts';
import { startReplica } from './replica/start.ts';

const agentsOf = ({ profile }: Shell): Agents =>
  openAgents({ cacheFile: join(profile, 'agents.json'), env: process.env });

const ireneOf = (
  platform: Shell,
  { secrets, workspaces, localHost }: Connections,
  { irene }: LaunchOptions,
): ReturnType<typeof connectIrene> =>
  connectIrene({ platform, secrets, workspaces, localAddress: localHost.openIrene, fromEnvironment: irene });

export async function startFeatures(platform: Shell, options: LaunchOptions): Promise<void> {
  const connections = startConnections(platform, options);
  const { workspaces, localHost } = connections;
  addBasicChecks(platform, workspaces);
  const agents = agentsOf(platform);
  const errands = startErrands({ platform, workspaces, agents });
  const outbox = startOutbox({ platform, workspaces });
  startReplica({ platform, workspaces });
  const irene = startIrene(platform, ireneOf(platform, connections, options));
  fileAnswers({ workspaces, agents, errands, irene, outbox });
  serveDueNotices(platform, workspaces);
  platform.present(options);

  if (options.headless && workspaces.store.getState().shownId === localHost.id) {
    const address = await localHost.open();
    const example = await errands.curlExample(address);
    console.log(
      `# The local workspace is at ${address.url}. To run an errand, paste this into another shell:\n${example}`,
    );
  }
}

/** Starts only what one command needs. Above all it takes no errand, since it quits in a moment. */
export function startForCommand(platform: Shell, options: LaunchOptions, command: Command): void {
  const connections = startConnections(platform, { ...options, headless: false });
  const { workspaces } = connections;
  if (command.name === 'export') {
    startOutboxForExport({ platform, workspaces });
    startReplica({ platform, workspaces });
    platform.openReplicaOnly();
    return;
  }
  addBasicChecks(platform, workspaces);
  ireneOf(platform, connections, options);
  platform.control.addChecks(async () => {
    const agents = agentsOf(platform);
    await agents.refresh();
    const streams = {
      name: 'Streams',
      ok: false,
      detail: 'The app is not running, so none is open.',
      remedy: 'Start the app.',
    };
    return [streams, ...agentChecks(agents.getState())];
  });
}
