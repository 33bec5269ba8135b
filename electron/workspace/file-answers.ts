import { hash } from 'node:crypto';
import type { StoreApi } from 'zustand/vanilla';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { wholeText } from '#shared/errands/run-text.ts';
import type { Run } from '#shared/ipc/errands.ts';
import type { TurnAnswer } from '#shared/ipc/irene.ts';
import type { AgentHost } from '../agents/host.ts';
import type { Workspaces } from '../connections/workspace.ts';
import type { Errands } from '../errands/start.ts';
import type { OutboxApi } from './outbox/start.ts';

interface Parts {
  workspaces: Pick<Workspaces, 'each'>;
  agents: Pick<AgentHost, 'getState'>;
  errands: Pick<Errands, 'onEnded' | 'endedWithOrigin'>;
  irene: {
    answers: Pick<StoreApi<{ all: TurnAnswer[] }>, 'getState' | 'subscribe'>;
    acknowledge(turnId: string): void;
  };
  outbox: Pick<OutboxApi, 'queueOnce'>;
}

/** If a damaged outbox has forgotten the key, the answer is written over itself and not filed twice. */
const idFor = (key: string): string =>
  hash('sha256', key).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

/**
 * Files each answer as a message under the atom that was handed over. Every answer is offered again at each start and
 * sign-in, and the outbox takes its key once, so a crash between the two can neither lose it nor double it.
 */
export function fileAnswers({ workspaces, agents, errands, irene, outbox }: Parts): void {
  function file(
    workspaceId: string,
    key: string,
    answer: { parent: string; content: string; agent: string; created?: string },
  ): boolean {
    const { agent, created = new Date().toISOString(), ...fields } = answer;
    const patch = { id: idFor(key), type: 'message', set: { ...fields, created, 'metadata.agent': agent } };
    return outbox.queueOnce(workspaceId, key, [{ patch, isNew: true }]).ok;
  }

  function fileRun(run: Run): void {
    if (run.origin?.kind !== 'atom' || !run.answer) return;
    const agent = [BUILT_IN_AGENT, ...agents.getState().agents].find(({ id }) => id === run.agent)?.label ?? run.agent;
    file(run.workspaceId, `errand:${run.id}`, {
      parent: run.origin.atomId,
      content: run.status === 'stopped' ? `${wholeText(run)}\n\n(The errand was stopped here.)` : wholeText(run),
      agent,
      created: run.endedAt,
    });
  }

  function fileTurns(): void {
    for (const { turnId, origin, outcome, text } of irene.answers.getState().all) {
      const content =
        outcome === 'done' ? text : `${text}\n\n(The turn ${outcome === 'failed' ? 'failed' : 'was stopped'} here.)`;
      const isSettled =
        !text || file(origin.workspaceId, `irene:${turnId}`, { parent: origin.atomId, content, agent: 'Irene' });
      if (isSettled) irene.acknowledge(turnId);
    }
  }

  errands.onEnded(fileRun);
  irene.answers.subscribe(fileTurns);
  workspaces.each(({ id }) => {
    for (const run of errands.endedWithOrigin(id)) fileRun(run);
    fileTurns();
  });
}
