import { homedir } from 'node:os';
import { Mutex, once } from 'es-toolkit';
import { type Run, runRoute } from '#shared/ipc/errands.ts';
import { messageOf } from '#shared/result.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import type { AgentHost } from '../agents/host.ts';
import type { Workspace, Workspaces } from '../connections/workspace.ts';
import type { Platform, Unsubscribe } from '../services.ts';
import { until } from '../waiting.ts';
import { openChanges } from './changes/changes.ts';
import { serveChanges } from './changes/methods.ts';
import { openWorktreeStore } from './changes/worktrees/store.ts';
import { agentChecks, streamCheck } from './checks.ts';
import { prepareSampleFolder, serveComputerMethods } from './computer-methods.ts';
import { curlExample, type LocalAddress } from './curl-example.ts';
import { TIMINGS, type Timings } from './device/timings.ts';
import { serveFolderMethods } from './folder-methods.ts';
import { resolvePolicy } from './folders/policy.ts';
import { serveHistoryMethods } from './history-methods.ts';
import { runsHere, showOverview } from './overview.ts';
import { createQuestions } from './questions.ts';
import { serveRunMethods } from './run-methods.ts';
import { QUIT } from './runs/carry-out.ts';
import type { Computer } from './runs/context.ts';
import { failedWith } from './runs/phase.ts';
import { openSettings, realHome } from './runs/settings.ts';
import { describeRun, type StoredRun } from './runs/stored-run.ts';
import { serveShipMethods } from './ship-methods.ts';
import { openWorkspaceErrands, type WorkspaceErrands } from './workspace-errands.ts';
import { serveWorktreeMethods } from './worktree-methods.ts';

/** Discovery waits for the first heartbeat's answer, but no longer than this. */
const DISCOVERY_DELAY_MS = 1000;

export interface ErrandsOptions {
  platform: Pick<Platform, 'profile' | 'ipc' | 'log' | 'desktop' | 'tray' | 'lifecycle' | 'control'>;
  workspaces: Pick<Workspaces, 'store' | 'each'>;
  /** Its discovery is started here, once the first heartbeat has left. */
  agents: AgentHost;
  /** Somebody has used this computer's keyboard or pointer lately. */
  hasRecentInput(): boolean;
  home?: string;
  timings?: Partial<Timings>;
}

export interface Errands {
  /** Fires once for a run, here or elsewhere, when its ending is known. */
  onEnded(listener: (run: Run) => void): Unsubscribe;
  /** The ended runs that were handed over from something, newest first. */
  endedWithOrigin(workspaceId: string): Run[];
  /** Resolves, once this computer is live on the local workspace, with shell lines that run an errand there. */
  curlExample(address: LocalAddress): Promise<string>;
}

export function startErrands({ platform, workspaces, agents, home = homedir(), ...options }: ErrandsOptions): Errands {
  const { desktop, lifecycle, control, log } = platform;
  const places = { home, profile: platform.profile, env: process.env };
  const settings = openSettings(places);
  const byWorkspace = new Map<string, WorkspaceErrands>();
  const endedListeners = new Set<(run: Run) => void>();
  const timings = { ...TIMINGS, ...options.timings };
  const announce = (title: string, { id, workspaceId, title: body }: Pick<Run, 'id' | 'workspaceId' | 'title'>): void =>
    desktop.notify({ title, body, route: runRoute(id), workspaceId });
  const computer: Computer = {
    settings,
    agents,
    changes: openChanges({ ...places, home: realHome(places), queue: agents.queue, log }),
    worktrees: openWorktreeStore(platform.profile),
    log,
    home: realHome(places),
    timings,
    steering: new Map(),
    questions: createQuestions({
      patienceMs: timings.questionMs,
      hasRecentInput: options.hasRecentInput,
      onAsked: ({ runId: id, card, ...run }) =>
        announce(card.question ? 'An errand has a question' : 'An errand needs your approval', { ...run, id }),
    }),
    arrivalOrder: new Mutex(),
    policy: () => resolvePolicy(places, settings.getState().folders),
    onAsk: (run) => announce('Run this errand?', describeRun(run)),
    onEnded(stored) {
      const run = describeRun(stored);
      log.info('errand ended', { id: run.id, status: run.status, code: run.problem?.code });
      announce(`Errand ${run.status}`, run);
      for (const listener of endedListeners) listener(run);
    },
  };
  agents.queue.setLimit(settings.getState().concurrency);
  settings.subscribe(({ concurrency }) => agents.queue.setLimit(concurrency));
  const overview = showOverview(platform, computer, byWorkspace);
  const discover = once(() => agents.refresh().then(() => agents.learnModels({ again: false })));
  setTimeout(discover, DISCOVERY_DELAY_MS).unref();

  function attach(workspace: Workspace): void {
    const { id } = workspace;
    workspace.signal.addEventListener('abort', () => {
      byWorkspace.delete(id);
      overview.setDevice(id);
    });
    try {
      const errands = openWorkspaceErrands(workspace, computer, (runId) => overview.changed('events', runId));
      byWorkspace.set(id, errands);
      overview.setDevice(id, errands.device.getState());
      errands.journal.subscribe((run) => overview.changed('runs', run.id));
      errands.device.subscribe((device) => {
        if (!workspace.signal.aborted) overview.setDevice(id, device);
        void discover();
      });
      if (workspace.kind === 'local' && errands.journal.isNew) void prepareSampleFolder(computer);
    } catch (thrown) {
      log.error('errands not started', { workspace: id });
      const problem = `The errand files in ${workspace.folder} cannot be opened: ${messageOf(thrown)}`;
      overview.setDevice(id, { id: '', live: false, problem });
    }
  }
  workspaces.each(attach);

  serveRunMethods(platform, computer, byWorkspace);
  serveComputerMethods(platform, computer);
  serveFolderMethods(platform, computer);
  serveWorktreeMethods(platform, computer, byWorkspace);
  serveShipMethods(platform, computer, byWorkspace);
  serveHistoryMethods(platform, byWorkspace);
  serveChanges(platform, computer.changes);
  lifecycle.askBeforeQuit(() => {
    const running = runsHere(byWorkspace).filter(({ status }) => status === 'running').length;
    if (running === 0) return undefined;
    return `${running === 1 ? 'An errand is' : `${running} errands are`} running, and will be stopped.`;
  });
  lifecycle.onQuit(async () => {
    await Promise.all(
      [...byWorkspace.values()].map(({ runner }) => runner.close(failedWith(QUIT), { keepWaitingRuns: true })),
    );
    await Promise.all([agents.close(), computer.changes.settled()]);
  });
  control.addStatus(() => {
    const device = overview.getState().devices[workspaces.store.getState().shownId ?? ''];
    return { device: { id: device?.id || null, live: device?.live ?? false } };
  });
  control.addChecks(async () => {
    await agents.refresh();
    const { devices } = overview.getState();
    const streams = workspaces.store
      .getState()
      .all.flatMap(({ id, label }) => (devices[id] ? streamCheck(label, devices[id]) : []));
    return [...streams, ...agentChecks(agents.getState())];
  });

  return {
    onEnded(listener) {
      endedListeners.add(listener);
      return () => endedListeners.delete(listener);
    },
    endedWithOrigin(workspaceId) {
      const journal = byWorkspace.get(workspaceId)?.journal;
      const ended = journal?.list().filter(({ origin, status }) => origin && isOver(status)) ?? [];
      return ended.map(({ id }) => describeRun(journal?.get(id) as StoredRun));
    },
    async curlExample(address) {
      const local = (): WorkspaceErrands | undefined =>
        [...byWorkspace.values()].find(({ workspace }) => workspace.kind === 'local');
      await until(() => local()?.device.getState().live ?? false, [overview], new AbortController().signal);
      const device = local()?.device.getState().id ?? '';
      return curlExample(address, device, (await prepareSampleFolder(computer)) ?? 'AN-ALLOWED-FOLDER');
    },
  };
}
