import { isEqual, partition, uniqBy } from 'es-toolkit';
import type { IreneApproval } from '#shared/ipc/irene.ts';
import { agentRoute, sessionRoute } from '#shared/irene/session-ref.ts';
import type { IreneAgents } from './agents.ts';
import type { IreneJournal } from './journal.ts';

export interface ParkedWatch {
  check(agentId: string): Promise<void>;
  stop(): void;
}

/** Polls for approvals that unattended turns left. An agent that says we are not its owner is left out of the poll. */
export function watchParked(
  agents: Pick<IreneAgents, 'client' | 'store'>,
  journal: IreneJournal,
  announce: (fresh: IreneApproval[]) => void,
  everyMs: number,
): ParkedWatch {
  const notOwned = new Set<string>();

  async function check(agentId: string): Promise<void> {
    const answer = await agents.client(agentId).approvals();
    if (!answer.ok && [401, 403, 404].includes(answer.status ?? 0)) notOwned.add(agentId);
    if (!answer.ok || !agents.store.getState().all.some(({ id }) => id === agentId)) return;
    notOwned.delete(agentId);

    const [before, others] = partition(
      journal.getState().approvals,
      (entry) => entry.agentId === agentId && entry.kind === 'parked',
    );
    const known = new Map(before.map((approval) => [approval.id, approval]));
    const listed = answer.value.map(({ session_id: sessionId, tool_name: tool, created_at }): IreneApproval => {
      const id = JSON.stringify([agentId, sessionId, tool, created_at]);
      const route = sessionId ? sessionRoute({ agentId, sessionId }) : agentRoute(agentId);
      return known.get(id) ?? { id, kind: 'parked', agentId, sessionId, tool, since: created_at ?? Date.now(), route };
    });
    const now = uniqBy(listed, ({ id }) => id);
    if (isEqual(before, now)) return;
    journal.setState({ approvals: [...others, ...now] });
    announce(now.filter(({ id }) => !known.has(id)));
  }

  const timer = setInterval(() => {
    for (const { id } of agents.store.getState().all) if (!notOwned.has(id)) void check(id);
  }, everyMs);

  return { check, stop: () => clearInterval(timer) };
}
