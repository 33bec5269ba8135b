import type { IreneAgent } from '#shared/ipc/irene.ts';
import type { IreneClient } from '#shared/irene/client.ts';
import type { Check } from '../services.ts';
import type { IreneAgents } from './agents.ts';

const KEY_REMEDIES: Record<IreneAgent['credential'], string | undefined> = {
  present: undefined,
  expired: 'Open the agent and give it a new key.',
  missing: 'Open the agent and give its key again.',
  locked: 'Unlock the keyring.',
};

async function checkAgent(agents: Pick<IreneAgents, 'store'>, id: string, client: IreneClient): Promise<Check[]> {
  const sessions = await client.sessions();
  // Read after the call, which is what finds out about the key.
  const agent = agents.store.getState().all.find((listed) => listed.id === id);
  if (!agent) return [];
  const name = `Irene: ${agent.name}`;
  if (sessions.ok) return [{ name, ok: true, detail: agent.allowPlainHttp ? 'Answers, over plain HTTP.' : 'Answers.' }];
  return [
    {
      name,
      ok: false,
      detail: sessions.error,
      remedy: KEY_REMEDIES[agent.credential] ?? 'Check the address and the network.',
    },
  ];
}

export async function checkAgents(agents: Pick<IreneAgents, 'store' | 'client'>): Promise<Check[]> {
  const checks = await Promise.all(
    agents.store.getState().all.map(({ id }) => checkAgent(agents, id, agents.client(id))),
  );
  return checks.flat();
}
