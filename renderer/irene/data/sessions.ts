import { orderBy, pick } from 'es-toolkit';
import { create } from 'zustand';
import { eraseDraftsUnder } from '#renderer/app/use-draft.ts';
import { call } from '#shared/ipc/client.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import type { IreneSession } from '#shared/irene/wire.ts';
import type { Result } from '#shared/result.ts';
import { cache, eraseAgent, eraseTranscripts, ifPossible, type SessionList } from './cache.ts';
import { clientFor } from './client.ts';

/** Older sessions are cached when they are opened. */
const CACHED_UNASKED = 200;

/** By agent id. `error` says why `sessions`, if there are any, may be out of date. */
export const useSessionLists = create<Record<string, { sessions?: IreneSession[]; error?: string }>>(() => ({}));

const refreshes = new Map<string, number>();

export function titleOf(session: IreneSession | undefined): string {
  return session?.name.trim() || 'New session';
}

export function useSessionTitle({ agentId, sessionId }: SessionRef): string {
  return useSessionLists((lists) => titleOf(lists[agentId]?.sessions?.find(({ id }) => id === sessionId)));
}

export function refreshAgent(agentId: string): void {
  void refreshSessions(agentId);
  void call('irene.checkParked', agentId);
}

/** Shows the cached list, then the agent's own, and then caches the transcripts that have changed. */
export async function refreshSessions(agentId: string): Promise<void> {
  const refresh = (refreshes.get(agentId) ?? 0) + 1;
  refreshes.set(agentId, refresh);
  const isLatest = (): boolean => refreshes.get(agentId) === refresh;
  const stored = await ifPossible(cache.lists.get(agentId));
  useSessionLists.setState((lists) => ({ [agentId]: lists[agentId] ?? { sessions: stored?.sessions } }));

  const answer = await clientFor(agentId).sessions();
  if (!isLatest()) return;
  if (!answer.ok)
    return useSessionLists.setState((lists) => ({ [agentId]: { ...lists[agentId], error: answer.error } }));
  const sessions = orderBy(answer.value, [({ updated_at }) => updated_at ?? 0], ['desc']);
  useSessionLists.setState({ [agentId]: { sessions } });

  const ids = new Set(sessions.map(({ id }) => id));
  const list: SessionList = { agentId, sessions, cachedAt: pick(stored?.cachedAt ?? {}, [...ids]) };
  await eraseTranscripts(
    (stored?.sessions ?? []).flatMap(({ id }) => (ids.has(id) ? [] : [{ agentId, sessionId: id }])),
  );
  if (await ifPossible(cache.lists.put(list))) await cacheChanged(list, isLatest);
}

async function cacheChanged(list: SessionList, isWanted: () => boolean): Promise<void> {
  const { agentId, sessions, cachedAt } = list;
  for (const { id, updated_at } of sessions.slice(0, CACHED_UNASKED)) {
    if (Object.hasOwn(cachedAt, id) && cachedAt[id] === updated_at) continue;
    // The view comes as an event, which caches it. A turn that is waiting there is noticed too.
    const opened = await call('irene.open', { agentId, sessionId: id });
    if (!isWanted() || (!opened.ok && opened.code === 'offline')) return;
    if (opened.ok) cachedAt[id] = updated_at;
    await ifPossible(cache.lists.update(agentId, { cachedAt }));
  }
}

export async function deleteSession(session: SessionRef): Promise<Result> {
  const deleted = await call('irene.deleteSession', session);
  if (!deleted.ok) return deleted;
  await Promise.all([eraseTranscripts([session]), eraseDraftsUnder(keyOf(session))]);
  void refreshSessions(session.agentId);
  return deleted;
}

export async function removeAgent(agentId: string): Promise<void> {
  refreshes.delete(agentId);
  await call('irene.remove', agentId);
  useSessionLists.setState({ [agentId]: {} });
  await Promise.all([eraseAgent(agentId), eraseDraftsUnder(agentId)]);
}
