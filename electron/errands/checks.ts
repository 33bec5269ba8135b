import type { AgentsState } from '#shared/agents/agent.ts';
import type { DeviceState } from '#shared/ipc/errands.ts';
import type { Check } from '../services.ts';

export function streamCheck(workspaceLabel: string, { live, problem }: DeviceState): Check {
  const name = `Work stream (${workspaceLabel})`;
  if (live) return { name, ok: true, detail: 'The heartbeat is acknowledged and the stream is open.' };
  return {
    name,
    ok: false,
    detail: problem ?? 'Not connected yet.',
    remedy: 'Check the network and the sign-in. A proxy must pass server-sent events on without buffering them.',
  };
}

export function agentChecks({ agents }: AgentsState): Check[] {
  const installed = agents.filter((agent) => agent.installed);
  if (installed.length === 0) {
    const commands = agents.flatMap(({ install }) => install ?? []).join('; ');
    return [{ name: 'Agents', ok: false, detail: 'No coding agent was found.', remedy: `Install one: ${commands}` }];
  }
  return installed.map(({ label, version = 'Unknown version', path, signedIn, signIn }) => {
    const found = `${version} at ${path}`;
    return signedIn === false
      ? { name: label, ok: false, detail: `${found}, signed out.`, remedy: `Sign in: ${signIn}` }
      : { name: label, ok: true, detail: found };
  });
}
