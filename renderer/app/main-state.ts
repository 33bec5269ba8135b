import { create } from 'zustand';
import { bridge } from '#shared/ipc/client.ts';
import type { States } from '#shared/ipc/table.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';

/** The main process's states, mirrored. `mirrorMainState` fills it before anything renders. */
export const mainState = create<States>(() => ({}) as States);

export async function mirrorMainState(): Promise<void> {
  bridge().listen('state', (name, value) => mainState.setState({ [name]: value }));
  mainState.setState((await bridge().snapshot()) as States);
}

export function useMain<Name extends keyof States>(name: Name): States[Name] {
  return mainState((states) => states[name]);
}

export function shownWorkspace({ workspaces }: States = mainState.getState()): WorkspaceSummary | undefined {
  return workspaces.all.find(({ id }) => id === workspaces.shownId);
}
