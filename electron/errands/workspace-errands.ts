import { debounce, isEqual, pick, sortBy } from 'es-toolkit';
import type { AgentModel, AgentSummary } from '#shared/agents/agent.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { type Result, success } from '#shared/result.ts';
import type { DeviceReport, ErrandAgent, WorkEvent } from '#shared/worklyn/errand.ts';
import { stopErrand } from '#shared/worklyn/errand-client.ts';
import type { Workspace } from '../connections/workspace.ts';
import { connectDevice, type Device } from './device/device.ts';
import { answerFolderRequests } from './device/directories.ts';
import type { Computer } from './runs/context.ts';
import { type Journal, openJournal } from './runs/journal.ts';
import { failedWith, isNamedInBeats } from './runs/phase.ts';
import { type Runner, startRunner } from './runs/runner.ts';
import { createStarter, type Starter } from './runs/starter.ts';

const TIDY_AFTER_MS = 1000;
const SIGNED_OUT = failedWith({ code: 'closed', error: 'The computer signed out before the errand was finished.' });

/** One workspace's errands: this computer as its server knows it, its journal and its runs. */
export interface WorkspaceErrands {
  workspace: Workspace;
  device: Device;
  journal: Journal;
  runner: Runner;
  start: Starter['start'];
  stop(id: string): Promise<Result>;
  /** Erases a conversation that has ended, with its snapshots. */
  erase(conversation: string): Promise<Result>;
}

function providersOf(models: AgentModel[]): ErrandAgent['providers'] {
  return [...Map.groupBy(models, ({ provider }) => provider)].map(([id, own]) => ({
    id,
    label: id,
    models: own.map((model) => pick(model, ['id', 'label'])),
  }));
}

/** The server takes the first agent when an errand names none, so those that can run come first. */
function offered(agents: AgentSummary[]): ErrandAgent[] {
  return sortBy(agents, [({ installed }) => !installed, ({ signedIn }) => signedIn === false]).map(
    ({ id, label, installed, install, models }) => ({
      id,
      label,
      installed,
      install,
      where: ['local'],
      providers: models && providersOf(models),
    }),
  );
}

export function openWorkspaceErrands(
  workspace: Workspace,
  computer: Computer,
  onEvents: (id: string) => void,
): WorkspaceErrands {
  const { settings, agents, changes, log, policy, home, timings } = computer;
  const offersBuiltIn = workspace.kind === 'local';
  const journal = openJournal(workspace.folder, log, onEvents);

  const profile = (): Omit<DeviceReport, 'running'> => ({
    name: settings.getState().name,
    home,
    agents: offered([...agents.getState().agents, ...(offersBuiltIn ? [BUILT_IN_AGENT] : [])]),
  });
  const report = (): DeviceReport => ({
    ...profile(),
    running: journal.openRuns().flatMap(({ id, phase }) => (isNamedInBeats(phase) ? id : [])),
  });
  function onWork(event: WorkEvent): void {
    if (event.type === 'run') starter.receive(event.run);
    else if (event.type === 'stop') runner.stop(event.id);
    else void answerFolderRequest(event);
  }

  const device = connectDevice({ workspace, timings, log, report, onWork });
  const runner = startRunner({ ...computer, device, journal, workspaceId: workspace.id, offersBuiltIn });
  const transport = workspace.transport('app');
  const starter = createStarter({ workspaceId: workspace.id, transport, device, journal, runner });
  const isPaused = (): boolean => settings.getState().paused;
  const answerFolderRequest = answerFolderRequests({ device, made: journal.makes, policy, isPaused });

  const runIds = (): string[] => journal.list().map(({ id }) => id);
  // Each new run can push the oldest out of the history.
  const forgetOld = (): void => void changes.forgetAllBut(workspace.id, runIds(), { withCaches: false });
  journal.subscribe(debounce(forgetOld, TIDY_AFTER_MS, { signal: workspace.signal }));
  async function erase(conversation: string): Promise<Result> {
    const erased = journal.erase(conversation);
    await changes.forgetAllBut(workspace.id, runIds(), { withCaches: true });
    return erased;
  }

  let announced = profile();
  function announceChange(): void {
    if (!isEqual(announced, profile())) void device.beat();
    announced = profile();
  }
  const subscriptions = [settings.subscribe(announceChange), agents.subscribe(announceChange)];
  workspace.beforeSignOut(async (choice) => {
    await runner.close(SIGNED_OUT, { keepWaitingRuns: false });
    await Promise.all([device.remove(), agents.endIdle()]);
    if (!choice.erase) return;
    journal.forgetEnded();
    await changes.forgetAllBut(workspace.id, [], { withCaches: true });
  });
  workspace.signal.addEventListener('abort', () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    journal.close();
  });

  async function stop(id: string): Promise<Result> {
    const run = journal.get(id);
    if (run?.phase.name === 'elsewhere') {
      const stopped = await stopErrand(transport, id);
      return stopped.ok ? success() : stopped;
    }
    // Stopping here needs no network: the report tells the server.
    journal.advance(id, { type: 'end', ending: { status: 'stopped' } });
    return success();
  }

  return { workspace, device, journal, runner, start: starter.start, stop, erase };
}
