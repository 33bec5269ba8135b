import { negate } from 'es-toolkit';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { IreneApproval, TurnAnswer } from '#shared/ipc/irene.ts';
import { success } from '#shared/result.ts';
import type { Platform } from '../services.ts';
import type { IreneAgents } from './agents.ts';
import { noticeFor, traySection } from './attention.ts';
import { forget, isOf, openJournal } from './journal.ts';
import { watchParked } from './parked.ts';
import { anonymousClient, probe } from './probe.ts';
import { save } from './save.ts';
import { createTurns } from './turns.ts';

const TIMINGS = { idleMs: 90_000, longestRetryMs: 15_000, parkedEveryMs: 5 * 60_000 };

type Services = Pick<Platform, 'profile' | 'ipc' | 'log' | 'desktop' | 'tray' | 'power' | 'lifecycle' | 'fetchFor'>;

/** How the turns that have an origin ended. Each stays, across restarts, until it is acknowledged. */
export interface TurnAnswers {
  answers: StoreApi<{ all: TurnAnswer[] }>;
  acknowledge(turnId: string): void;
}

export function startIrene(platform: Services, agents: IreneAgents, timings = TIMINGS): TurnAnswers {
  const { ipc, desktop } = platform;
  const fetch = platform.fetchFor('app');
  const journal = openJournal(platform);
  const approvals = createStore<{ all: IreneApproval[] }>(() => ({ all: [] }));
  const answers = createStore<{ all: TurnAnswer[] }>(() => ({ all: [] }));

  function announce([first, ...rest]: IreneApproval[]): void {
    if (first) desktop.notify(noticeFor(first, rest.length + 1, agents.store.getState().all));
  }

  const turns = createTurns(agents, { journal, ipc, announce: (approval) => announce([approval]) }, timings);
  const parked = watchParked(agents, journal, announce, timings.parkedEveryMs);
  const isListed = ({ agentId }: { agentId: string }): boolean =>
    agents.store.getState().all.some(({ id }) => id === agentId);

  function mirrorJournal(): void {
    const all = journal.getState().approvals.filter(isListed);
    approvals.setState({ all });
    answers.setState({ all: journal.getState().answers });
    platform.tray.setSection('irene', traySection(all, agents.store.getState().all, desktop.showWindow));
  }

  /** Turns left running are found again as soon as their agent is listed, whether or not anyone looks. */
  function followJournal(): void {
    turns.release(negate(isListed));
    for (const turn of journal.getState().turns.filter(isListed)) void turns.open(turn);
    mirrorJournal();
  }

  journal.subscribe(mirrorJournal);
  agents.store.subscribe(followJournal);
  followJournal();
  platform.power.onWake(turns.reconnect);
  platform.lifecycle.askBeforeQuit(() => {
    const local = agents.store.getState().all.find(({ source }) => source === 'local');
    const isRunning = journal.getState().turns.some(({ agentId }) => agentId === local?.id);
    return isRunning ? `A turn of ${local?.name} is running, and quitting stops it.` : undefined;
  });
  platform.lifecycle.onQuit(() => {
    parked.stop();
    turns.release(() => true);
  });

  ipc.publish('ireneAgents', agents.store);
  ipc.publish('ireneTurns', turns.phases);
  ipc.publish('ireneApprovals', approvals);

  ipc.handle('irene.probe', ({ address, allowPlainHttp }) => probe(fetch, address, allowPlainHttp));
  ipc.handle('irene.emailCode', async ({ address, allowPlainHttp, email }) => {
    const found = await probe(fetch, address, allowPlainHttp);
    return found.ok ? anonymousClient(fetch, found.value.url, found.value.allowPlainHttp).startSignIn(email) : found;
  });
  ipc.handle('irene.add', agents.add);
  ipc.handle('irene.remove', (id) => {
    agents.remove(id);
    forget(journal, ({ agentId }) => agentId === id);
  });
  ipc.handle('irene.open', turns.open);
  ipc.handle('irene.send', turns.send);
  ipc.handle('irene.decide', turns.decide);
  ipc.handle('irene.stop', turns.stop);
  ipc.handle('irene.checkParked', parked.check);

  ipc.handle('irene.compact', async (session) => {
    const compacted = await agents.client(session.agentId).compact(session.sessionId);
    if (!compacted.ok) return compacted;
    // The places that the notes point at are gone.
    journal.setState(({ notes }) => ({ notes: notes.filter(negate(isOf(session))) }));
    return turns.open(session);
  });
  ipc.handle('irene.deleteSession', async (session) => {
    const deleted = await agents.client(session.agentId).deleteSession(session.sessionId);
    if (!deleted.ok && deleted.status !== 404) return deleted;
    turns.release(isOf(session));
    // What is parked is the agent's to drop: forgotten here, it would be announced again.
    forget(journal, (entry) => isOf(session)(entry) && entry.kind !== 'parked');
    return success();
  });

  ipc.handle('irene.saveText', ({ name, text }) => save(desktop, name, async () => success([Buffer.from(text)])));
  ipc.handle('irene.saveFile', ({ agentId, sessionId, path }) =>
    save(desktop, path, async () => {
      const download = await agents.client(agentId).download(sessionId, path);
      return download.ok ? success(download.value.body ?? []) : download;
    }),
  );

  return {
    answers,
    acknowledge: (id) =>
      journal.setState(({ answers }) => ({ answers: answers.filter(({ turnId }) => turnId !== id) })),
  };
}
