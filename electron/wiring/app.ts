import { flushCompileCache } from 'node:module';
import { startConnections } from '../connections/start.ts';
import { startErrands } from '../errands/start.ts';
import type { LaunchOptions } from '../launch-options.ts';
import { serveAgentsTo } from '../local/agent-bridge.ts';
import { agentServiceOf } from '../local/irene/agent-service.ts';
import { serveCommands } from '../platform/command-line/socket.ts';
import { hasRecentInput } from '../platform/power.ts';
import type { Shell } from '../platform/shell.ts';
import type { UtilityProcess } from '../services.ts';
import { agentsOf } from './agents.ts';

export async function startApp(platform: Shell, options: LaunchOptions): Promise<void> {
  const agents = agentsOf(platform);
  const forkLocalServer = (): UtilityProcess => serveAgentsTo(platform.forkLocalServer(), agentServiceOf(agents));
  const connections = startConnections({ ...platform, forkLocalServer }, options);
  const { workspaces, localHost } = connections;
  const errands = startErrands({
    platform,
    workspaces,
    agents,
    hasRecentInput: () => !options.headless && hasRecentInput(),
  });

  // The first heartbeat leaves while the rest is loaded.
  const { startFeatures } = await import('./features.ts');
  startFeatures({ platform, connections, agents, errands }, options);
  platform.present();
  platform.lifecycle.onQuit(serveCommands(platform.profile, platform.control.run));
  // Node would write it at exit, but Electron's exit skips that.
  platform.lifecycle.onQuit(flushCompileCache);

  if (options.headless && workspaces.store.getState().shownId === localHost.id) {
    const address = await localHost.open();
    const example = await errands.curlExample(address);
    console.log(
      `# The local workspace is at ${address.url}. To run an errand, paste this into another shell:\n${example}`,
    );
  }
}
