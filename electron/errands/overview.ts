import { pick, throttle } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { ErrandsStates, Run } from '#shared/ipc/errands.ts';
import type { Platform } from '../services.ts';
import { changeSettings } from './computer-methods.ts';
import type { Computer } from './runs/context.ts';
import { describeRun, isUnderWayHere } from './runs/stored-run.ts';
import { traySection } from './tray.ts';
import type { WorkspaceErrands } from './workspace-errands.ts';

const REDRAW_MS = 80;

type ComputerState = ErrandsStates['computer'];

/** Keeps the window and the tray told of what the errands do. */
export interface Overview {
  getState(): ComputerState;
  subscribe(listener: () => void): () => void;
  /** With no state, the workspace is forgotten. */
  setDevice(workspaceId: string, device?: ComputerState['devices'][string]): void;
  changed(what: 'runs' | 'events', id: string): void;
}

/** The runs that wait or run on this computer. */
export function runsHere(byWorkspace: Map<string, WorkspaceErrands>): Run[] {
  return [...byWorkspace.values()]
    .flatMap(({ journal }) => journal.openRuns())
    .filter(isUnderWayHere)
    .map(describeRun);
}

export function showOverview(
  { ipc, tray, desktop }: Pick<Platform, 'ipc' | 'tray' | 'desktop'>,
  computer: Computer,
  byWorkspace: Map<string, WorkspaceErrands>,
): Overview {
  const { settings, agents, home, questions } = computer;
  const discovery = (): ComputerState['discovery'] => pick(agents.getState(), ['agents', 'settled']);
  const state = createStore<ComputerState>(() => ({
    settings: settings.getState(),
    home,
    discovery: discovery(),
    devices: {},
  }));
  settings.subscribe((changed) => state.setState({ settings: changed }));
  agents.subscribe(() => state.setState({ discovery: discovery() }));
  ipc.publish('computer', state);
  ipc.publish('errandQuestions', questions.open);

  const trayActions = {
    show: (route: string, workspaceId?: string) => desktop.showWindow(route, workspaceId),
    setPaused: (paused: boolean) => changeSettings(computer, { paused }),
    stopAll() {
      for (const { workspaceId, id } of runsHere(byWorkspace)) void byWorkspace.get(workspaceId)?.stop(id);
    },
  };
  const changes = { runs: new Set<string>(), events: new Set<string>() };
  let drawn = '';

  function redraw(): void {
    if (changes.runs.size + changes.events.size > 0) {
      ipc.emit('errands.changed', { runs: [...changes.runs], events: [...changes.events] });
    }
    changes.runs.clear();
    changes.events.clear();
    const devices = Object.values(state.getState().devices);
    const runs = runsHere(byWorkspace);
    const asking = questions.open.getState().map(({ runId }) => runId);
    const section = traySection({ runs, asking, devices, paused: settings.getState().paused }, trayActions);
    // Setting a tray menu closes it under the user's pointer, so it is set only when it reads differently.
    const wording = JSON.stringify([section, runs.map(({ id }) => id)]);
    if (wording !== drawn) tray.setSection('errands', section);
    drawn = wording;
  }
  // Trailing only, so that no drawing stands between a run's arrival and its agent.
  const redrawSoon = throttle(redraw, REDRAW_MS, { edges: ['trailing'] });
  for (const source of [state, questions.open]) source.subscribe(() => redrawSoon());
  redrawSoon();

  return {
    getState: state.getState,
    subscribe: state.subscribe,
    setDevice(workspaceId, device) {
      const { [workspaceId]: _earlier, ...others } = state.getState().devices;
      state.setState({ devices: device ? { ...others, [workspaceId]: device } : others });
    },
    changed(what, id) {
      changes[what].add(id);
      redrawSoon();
    },
  };
}
