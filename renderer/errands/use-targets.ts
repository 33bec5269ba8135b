import { useMain } from '#renderer/app/main-state.ts';
import { useRead } from '#renderer/app/use-read.ts';
import type { AgentSummary } from '#shared/agents/agent.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { relayTransport } from '#shared/http/relay.ts';
import type { RunSummary } from '#shared/ipc/errands.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import type { ErrandAgent } from '#shared/worklyn/errand.ts';
import { listCloudAgents, listDevices } from '#shared/worklyn/errand-client.ts';

export type TargetAgent = Pick<ErrandAgent, 'id' | 'label' | 'installed' | 'providers'> &
  Pick<AgentSummary, 'signedIn' | 'models'>;

/** Somewhere that an errand can run. */
export interface Target {
  place: RunSummary['place'];
  /** Absent for the cloud. */
  device?: string;
  home?: string;
  label: string;
  agents: TargetAgent[];
  /** Why it cannot be chosen. */
  unavailable?: string;
}

function useThisComputer(workspace: WorkspaceSummary): Target {
  const { discovery, devices, home } = useMain('computer');
  const agents = workspace.kind === 'local' ? [...discovery.agents, BUILT_IN_AGENT] : discovery.agents;
  return { place: 'here', device: devices[workspace.id]?.id, home, label: 'This computer', agents };
}

/** This computer comes first, and is known without asking. The rest come from the server, when it answers. */
export function useTargets(workspace: WorkspaceSummary): [Target, ...Target[]] {
  const here = useThisComputer(workspace);
  const isLive = useMain('computer').devices[workspace.id]?.live;
  // A connection that comes back is a reason to ask again.
  const key = [workspace.id, isLive];
  const transport = relayTransport(workspace.id);
  const devices = useRead(['devices', ...key], (signal) => listDevices(transport, signal)).value;
  const cloud = useRead(['cloudAgents', ...key], (signal) => listCloudAgents(transport, signal)).value;
  const others = (devices?.ok ? devices.value : [])
    .filter(({ id }) => id !== here.device)
    .map(
      ({ id, name, home, agents, live }): Target => ({
        place: 'computer',
        device: id,
        home,
        label: name,
        agents,
        unavailable: live ? undefined : 'offline',
      }),
    );
  const unavailable = workspace.kind === 'local' ? 'needs a Worklyn account' : undefined;
  return [here, ...others, { place: 'cloud', label: 'The cloud', agents: cloud?.ok ? cloud.value : [], unavailable }];
}
