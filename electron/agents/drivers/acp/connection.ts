import { setImmediate } from 'node:timers/promises';
import type { AnyMessage, ClientApp, ClientContext, ContentBlock, SessionUpdate } from '@agentclientprotocol/sdk';
import { noop, withTimeout } from 'es-toolkit';
import { z } from 'zod';
import type { AgentCommand } from '#shared/agents/agent.ts';
import type { ToolCall } from '#shared/conversation/events.ts';
import { parseJson } from '#shared/parse-json.ts';
import type { AgentMessage } from '../../turn.ts';
import type { AgentConnection, AgentLink, LaunchRequest, Verdict } from '../driver.ts';
import { verdictOfError, verdictOfStop } from './endings.ts';
import { type OpenSession, openSession } from './session.ts';
import { type CallHabits, type FollowedCall, followCalls } from './tool-calls.ts';

/** An agent names its commands a moment after its session opens, or never. */
const COMMANDS_WAIT_MS = 2000;

const messageSchema = z.custom<AnyMessage>((message) => z.object({ jsonrpc: z.string() }).safeParse(message).success);
const usageSchema = z.object({ usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }) });

/** What an agent's own extensions of the protocol can do to the connection. */
export interface Controls {
  /** Resolves once the agent has reported that call. */
  whenReported(id: string): Promise<void>;
  isOwnSession(id: string): boolean;
  /** Cancels the running turn, which then ends with `verdict`. */
  abandon(verdict: Verdict): void;
}

/** Where one agent differs from the next, within the protocol. */
export interface Habits extends CallHabits {
  /** Answers the agent's request for permission. */
  allows(call: ToolCall, facts: FollowedCall): Promise<boolean>;
  /** The text to send for what the user typed. `offered` gives the commands that the agent names. */
  rewrite?(text: string, offered: () => Promise<AgentCommand[]>): Promise<string>;
  commands?(offered: () => Promise<AgentCommand[]>): Promise<AgentCommand[]>;
  /** A session that the agent makes as it starts, to load in place of a new one. */
  firstSession?: string;
  /** It was given its model as it started. */
  hasModel?: boolean;
  /** A second prompt joins the running turn. In most agents it cancels the first. */
  steers?: boolean;
  /** The driver counts tokens and cost by other means. */
  countsUsage?: boolean;
  extend?(app: ClientApp, controls: Controls): void;
  /** Throws if the open session must not be used. */
  check?(): void;
  hear?(update: SessionUpdate): void;
  /** Corrects a verdict from what else was heard in that turn. */
  review?(verdict: Verdict): Verdict;
}

/** Speaks the Agent Client Protocol. */
export function connectAcp(link: AgentLink, request: LaunchRequest, habits: Habits): AgentConnection {
  let deliver: (message: AnyMessage) => void = noop;
  const readable = new ReadableStream<AnyMessage>({
    start(queue) {
      deliver = (message) => queue.enqueue(message);
    },
    cancel() {
      deliver = noop;
    },
  });
  const calls = followCalls(link, habits);
  const named = Promise.withResolvers<void>();
  /** The prompt, and the messages that have joined it. Empty between turns. */
  let replies: Promise<Verdict>[] = [];
  let abandoned: Verdict | undefined;
  let offered: AgentCommand[] = [];
  let messageId: string | null | undefined;
  /** The session's running total, which is unknown for one that was resumed. */
  let spent = request.resume ? undefined : 0;
  let agent: ClientContext;
  let session: OpenSession;

  function hear(update: SessionUpdate): void {
    if (update.sessionUpdate === 'available_commands_update') {
      offered = update.availableCommands.map(({ name, description }) => ({ name, description }));
      named.resolve();
    }
    // Loading a session replays its history.
    if (replies.length === 0) return;
    habits.hear?.(update);
    switch (update.sessionUpdate) {
      case 'agent_message_chunk': {
        if (update.content.type !== 'text') break;
        const isNew = update.messageId !== messageId || update._meta?.reset === true;
        link.report[isNew ? 'say' : 'sayMore'](update.content.text);
        if (update.content.text) messageId = update.messageId;
        break;
      }
      case 'agent_thought_chunk':
        if (update.content.type === 'text') link.report.think(update.content.text);
        break;
      case 'tool_call':
      case 'tool_call_update':
        calls.update(update);
        break;
      case 'plan':
        link.report.plan(update.entries.map(({ content, status }) => ({ content, status })));
        break;
      case 'usage_update':
        if (habits.countsUsage || update.cost?.currency !== 'USD') break;
        link.report.countTokens({ input: 0, output: 0, cost: update.cost.amount - (spent ?? update.cost.amount) });
        spent = update.cost.amount;
    }
  }

  async function whenOffered(): Promise<AgentCommand[]> {
    await withTimeout(() => named.promise, COMMANDS_WAIT_MS).catch(noop);
    return offered;
  }

  function interrupt(): void {
    if (replies.length > 0) agent.notify('session/cancel', { sessionId: session.id }).catch(noop);
  }

  async function open(): Promise<void> {
    // Loaded while the agent starts.
    const { client } = await import('@agentclientprotocol/sdk');
    const app = client({ name: 'worklyn-companion' })
      .onNotification('session/update', ({ params }) => hear(params.update))
      .onRequest('session/request_permission', async ({ params: { toolCall, options } }) => {
        const kind =
          replies.length > 0 && (await habits.allows(...calls.asked(toolCall))) ? 'allow_once' : 'reject_once';
        const optionId = options.find((option) => option.kind === kind)?.optionId;
        return { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } };
      });
    habits.extend?.(app, {
      whenReported: calls.whenReported,
      isOwnSession: (id) => id === session?.id,
      abandon(verdict) {
        abandoned = verdict;
        interrupt();
      },
    });
    ({ agent } = app.connect({ readable, writable: new WritableStream({ write: link.send }) }));
    session = await openSession(agent, {
      cwd: request.folder,
      id: request.resume ?? habits.firstSession,
      model: habits.hasModel ? undefined : request.model,
    });
    // The SDK hands on a response sooner than the notifications that came before it.
    await setImmediate();
    habits.check?.();
  }

  async function send({ text, images = [] }: AgentMessage): Promise<Verdict> {
    const prompt: ContentBlock[] = [
      { type: 'text', text: (await habits.rewrite?.(text, whenOffered)) ?? text },
      ...images.map((image) => ({ type: 'image' as const, ...image })),
    ];
    const response = await agent.request('session/prompt', { sessionId: session.id, prompt });
    const usage = usageSchema.safeParse(response).data?.usage;
    if (usage && !habits.countsUsage) link.report.countTokens({ input: usage.inputTokens, output: usage.outputTokens });
    return verdictOfStop(response.stopReason);
  }

  async function prompt(message: AgentMessage): Promise<Verdict> {
    if (message.images?.length && !session.takesImages) {
      return { ok: false, code: 'invalid', error: 'It does not take images.' };
    }
    link.report.session(session.id);
    abandoned = undefined;
    replies = [send(message).catch(verdictOfError)];
    let verdict: Verdict = { ok: true };
    for (const reply of replies) {
      verdict = await reply;
      await setImmediate();
    }
    replies = [];
    return abandoned ?? habits.review?.(verdict) ?? verdict;
  }

  async function steer(message: AgentMessage): Promise<boolean> {
    if (replies.length === 0) return false;
    replies.push(send(message).catch(verdictOfError));
    return true;
  }

  return {
    open,
    prompt,
    interrupt,
    steer: habits.steers ? steer : undefined,
    read(line) {
      const message = parseJson(line, messageSchema);
      if (message) deliver(message);
    },
    async describe() {
      const models = session.models.map(({ id, label }) => ({
        id,
        label,
        provider: /^([^/]+)\//.exec(id)?.[1] ?? request.agent,
      }));
      return { models, commands: await (habits.commands?.(whenOffered) ?? whenOffered()) };
    },
  };
}
