import { omit } from 'es-toolkit';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { Message, TurnPhase } from '#shared/ipc/irene.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import type { Agents } from './agents.ts';
import { type Conversation, type ConversationServices, openConversation } from './conversation.ts';
import { BUSY, createFollower, type Follower, type Timings } from './follower.ts';

/** A session that is being read or followed. */
interface Held {
  session: SessionRef;
  conversation: Conversation;
  follower: Follower;
  stop: AbortController;
  /** Set while it is not known whether a turn is running. */
  reading?: PromiseWithResolvers<Result>;
}

export interface Turns {
  phases: StoreApi<Record<string, TurnPhase>>;
  open(session: SessionRef): Promise<Result>;
  send(message: Message): Promise<Result<{ turnId: string }>>;
  reconnect(): void;
  /** Stops following. The turns go on, on their server. */
  release(matches: (session: SessionRef) => boolean): void;
}

/** Streams are held here and not in the page, whose timers are throttled while hidden and which can reload or crash. */
export function createTurns(agents: Pick<Agents, 'client'>, services: ConversationServices, timings: Timings): Turns {
  const held = new Map<string, Held>();
  const deliveries = new Map<string, Promise<Result<{ turnId: string }>>>();
  const phases = createStore<Record<string, TurnPhase>>(() => ({}));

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

  async function nudge(
    { conversation }: Held,
    { agentId, sessionId, text, origin }: Message,
  ): Promise<Result<{ turnId: string }>> {
    if (origin) return BUSY;
    const { id: turnId } = conversation.begin();
    const showNudge = conversation.expectNudge(text);
    const nudged = await agents.client(agentId).nudge(sessionId, text);
    if (!nudged.ok) return nudged;
    showNudge();
    return success({ turnId });
  }

  async function deliver(message: Message): Promise<Result<{ turnId: string }>> {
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
      const entry = held.get(keyOf(session)) ?? hold(session, (follower) => follower.follow()).entry;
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

    reconnect() {
      for (const { follower } of held.values()) follower.reconnect();
    },

    release(matches) {
      for (const entry of held.values()) if (matches(entry.session)) drop(entry, success());
    },
  };
}
