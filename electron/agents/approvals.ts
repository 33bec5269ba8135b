import { hash, randomUUID } from 'node:crypto';
import { messageOf } from '#shared/result.ts';
import type { Confinement } from './confinement/confinement.ts';
import type { HostJournal } from './journal.ts';
import type { AgentQueue } from './queue.ts';
import type { AgentTurn, Permission, PermissionRequest } from './turn.ts';

/** The built-in agent has no confinement, and asks for no grant. */
type Asking = AgentTurn & { confinement?: Confinement };

/** Decides one request of an agent's. It never rejects. */
export type Broker = (turn: Asking, request: PermissionRequest, withdrawn: AbortSignal) => Promise<Permission>;

interface BrokerParts {
  journal(): HostJournal;
  queue: Pick<AgentQueue, 'restDuring'>;
}

const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value));
const denied = (reason: string): Permission => ({ allow: false, reason });

/** A standing allow covers a host or a set of paths. For all else, it covers the very same call. It never leaves its conversation and asker. */
function gistOf({ conversation, asker }: AgentTurn, { call: { name, input }, grant }: PermissionRequest): string {
  const isNarrow = grant && !grant.unconfined && grant.host !== '*';
  return digestOf([conversation, asker, grant, isNarrow || [name, input.command ?? input]]);
}

/** Why no allow can give what is asked, if there is a reason. */
async function objectTo(
  { confinement, readOnlyFolders = [], access }: Asking,
  { grant, questions }: PermissionRequest,
): Promise<string | undefined> {
  const changesNothing = questions || (grant?.host && !grant.write && !grant.unconfined);
  if (access === 'readOnly' && !changesNothing) return 'This errand may change nothing.';
  if (!grant?.write || !confinement) return undefined;
  const { whyNeverGranted } = await import('./confinement/grants.ts');
  const guarded = { ...confinement, neverGranted: [...confinement.neverGranted, ...readOnlyFolders] };
  return (await Promise.all(grant.write.map((path) => whyNeverGranted(path, guarded)))).find(Boolean);
}

/** A request is on disk before it is shown, and its decision before the agent is told. */
export function createBroker({ journal, queue }: BrokerParts): Broker {
  async function decide(turn: Asking, request: PermissionRequest, withdrawn: AbortSignal): Promise<Permission> {
    const { folder, ask } = turn;
    if (!ask) return denied('That is not allowed in this folder.');
    const objection = await objectTo(turn, request);
    if (objection) return denied(objection);

    const asked = { ...request, id: randomUUID(), digest: digestOf(request) };
    const gist = gistOf(turn, request);
    const stands = !request.questions && journal().hasStandingAllow(gist);
    journal().addRequest({ ...asked, gist });
    const permission: Permission = stands ? { allow: true } : await queue.restDuring(folder, ask(asked, withdrawn));
    journal().addDecision(asked.id, permission.allow ? (permission.isStanding ? 'standing' : 'allow') : 'deny');
    return permission;
  }

  return (turn, request, withdrawn) =>
    decide(turn, request, withdrawn).catch((thrown) => denied(`Nobody could be asked (${messageOf(thrown)}).`));
}
