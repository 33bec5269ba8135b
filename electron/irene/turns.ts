import { omit } from 'es-toolkit';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { IreneDecision, IreneMessage, IreneTurnPhase } from '#shared/ipc/irene.ts';
import { answerPayload } from '#shared/irene/guesses.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import type { ResumeRequest } from '#shared/irene/wire.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import type { IreneAgents } from './agents.ts';
import { type ConversationServices, type IreneConversation, openConversation } from './conversation.ts';
import { BUSY, createFollower, type Follower, type Timings } from './follower.ts';

/** A session that is being read or followed. */
interface Held {
  session: SessionRef;
  conversation: IreneConversation;
  follower: Follower;
  stop: AbortController;
  /** Set while it is not known whether a turn is running. */
  reading?: PromiseWithResolvers<Result>;
}

export interface IreneTurns {
  phases: StoreApi<Record<string, IreneTurnPhase>>;
  open(session: SessionRef): Promise<Result>;
  send(message: IreneMessage): Promise<Result<{ turnId: string }>>;
  decide(decision: IreneDecision): Promise<Result>;
  stop(session: SessionRef): Promise<Result>;
  reconnect(): void;
  /** Stops following. The turns go on, on their server. */
  release(matches: (session: SessionRef) => boolean): void;
}

function resumeRequestOf({ sessionId, callId, tool, decision, remark }: IreneDecision): ResumeRequest {
  const request = { session_id: sessionId, tool_call_id: callId, decision };
  if (decision === 'answer') return { ...request, payload: answerPayload(remark) };
  if (decision === 'deny') return { ...request, reason: remark || undefined };
  return { ...request, note: remark || undefined, tool: decision === 'allow_everywhere' ? tool : undefined };
}

/** Streams are held here and not in the page, whose timers are throttled while hidden and which can reload or crash. */
export function createTurns(
  agents: Pick<IreneAgents, 'client'>,
  services: ConversationServices,
  timings: Timings,
): IreneTurns {
  const held = new Map<string, Held>();
  const deliveries = new Map<string, Promise<Result<{ turnId: string }>>>();
  const phases = createStore<Record<string, IreneTurnPhase>>(() => ({}));

  function drop(entry: Held, result: Result): void {
    const key = keyOf(entry.session);
    if (held.get(key) !== entry) return;
    held.delete(key);
    entry.stop.abort();
    entry.reading?.resolve(result);
    if (key in phases.getState()) phases.setState(omit(phases.getState(), [key]), true);
  }

  function hold(
    { agentId, sessionId }: SessionRef,
    work: (follower: Follower) => Promise<Result>,
  ): { entry: Held; done: Promise<Result> } {
    const session = { agentId, sessionId };
    const key = keyOf(session);
    const conversation = openConversation(session, services);
    const stop = new AbortController();
    const follower = createFollower({
      sessionId,
      client: () => agents.client(agentId),
      conversation,
      timings,
      signal: stop.signal,
      onPhase(phase) {
        if (phase === 'reading') {
          entry.reading ??= Promise.withResolvers();
          return;
        }
        if (phases.getState()[key] !== phase) phases.setState({ [key]: phase });
        entry.reading?.resolve(success());
        entry.reading = undefined;
      },
    });
    const entry: Held = { session, conversation, follower, stop, reading: Promise.withResolvers() };
    held.set(key, entry);
    const done = work(follower).catch((thrown) => failure('failed', messageOf(thrown)));
    void done.then((result) => drop(entry, result));
    return { entry, done };
  }

  function follow(session: SessionRef): Held {
    return held.get(keyOf(session)) ?? hold(session, (follower) => follower.follow()).entry;
  }

  async function nudge(
    { conversation }: Held,
    { agentId, sessionId, text, origin }: IreneMessage,
  ): Promise<Result<{ turnId: string }>> {
    if (origin) return BUSY;
    const { id: turnId } = conversation.begin();
    const showNudge = conversation.expectNudge(text);
    const nudged = await agents.client(agentId).nudge(sessionId, text);
    if (!nudged.ok) return nudged;
    showNudge();
    return success({ turnId });
  }

  async function deliver(message: IreneMessage): Promise<Result<{ turnId: string }>> {
    const key = keyOf(message);
    while (held.get(key)?.reading) await held.get(key)?.reading?.promise;
    const running = held.get(key);
    if (running) return nudge(running, message);
    const taken = Promise.withResolvers<Result<{ turnId: string }>>();
    const { done } = hold(message, (follower) => follower.start(message, taken.resolve));
    const refused = done.then((result) => (result.ok ? failure('closed', 'The session was closed.') : result));
    return Promise.race([taken.promise, refused]);
  }

  return {
    phases,

    async open(session) {
      const entry = follow(session);
      entry.conversation.show();
      return entry.reading?.promise ?? success();
    },

    send(message) {
      // A draft stays in its field until it is taken, so a page opened again meanwhile can offer it a second time.
      const key = JSON.stringify([keyOf(message), message.text, message.origin]);
      const delivery = deliveries.get(key) ?? deliver(message).finally(() => deliveries.delete(key));
      deliveries.set(key, delivery);
      return delivery;
    },

    async decide(decision) {
      const decided = await agents.client(decision.agentId).resume(resumeRequestOf(decision));
      // The card may be from the cache, with no stream open to tell what comes next.
      follow(decision);
      return decided;
    },

    async stop(session) {
      const stopped = await agents.client(session.agentId).stop(session.sessionId);
      return stopped.ok ? success() : stopped;
    },

    reconnect() {
      for (const { follower } of held.values()) follower.reconnect();
    },

    release(matches) {
      for (const entry of held.values()) if (matches(entry.session)) drop(entry, success());
    },
  };
}
