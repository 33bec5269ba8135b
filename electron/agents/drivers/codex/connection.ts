import { noop } from 'es-toolkit';
import { z } from 'zod';
import type { AgentMessage } from '../../turn.ts';
import type { AgentConnection, AgentLink, Verdict } from '../driver.ts';
import { followActivity } from './activity.ts';
import { answerRequests } from './approvals.ts';
import { rateLimitsSchema, resetOf, turnSchema, verdictOf } from './endings.ts';
import { inputOf, listCommands, listModels } from './offers.ts';
import { openRpc } from './rpc.ts';
import type { CodexRequest } from './sandbox.ts';
import { type CodexThread, openSession } from './session.ts';

/** It quotes their answers, since Codex may add them to the parent's history only after this message. */
function subagentsFinished(answers: Iterable<string>): string {
  const quoted = [...answers].map((answer) => answer.replace(/^/gm, '> '));
  const opening = 'Your subagents have now finished. What follows in quotes is theirs, and not the user’s.';
  return [opening, ...quoted, 'Give your final answer, with their results.'].join('\n\n');
}

const turnEventSchema = z.object({ threadId: z.string(), turn: turnSchema });
const retrySchema = z.object({ willRetry: z.literal(true), error: z.object({ message: z.string() }) });

/** Speaks to `codex app-server`. */
export function connectCodex(link: AgentLink, request: CodexRequest): AgentConnection {
  const rpc = openRpc(link);
  /** The turn of each thread that is at work. A subagent that has yet to begin has none. */
  const working = new Map<string, string | undefined>();
  const seenThreads = new Set<string>();
  const liveTurns = new Set<string>();
  let session: CodexThread = { threadId: '', provider: '' };
  let ended = Promise.withResolvers<Verdict>();
  let started: Promise<string | undefined> = Promise.resolve(undefined);
  let allIdle = noop;
  let isInterrupted = false;
  let resetsAt: number | undefined;

  const activity = followActivity(rpc, link, request, {
    isMain: (threadId) => threadId === session.threadId,
    isLive: (turnId) => liveTurns.has(turnId),
    onSubagent: (threadId) => void (seenThreads.has(threadId) || working.set(threadId, undefined)),
  });
  answerRequests(rpc, link, request, activity.running, steer);

  function interruptTurn(threadId: string, turnId: string | undefined): void {
    if (turnId) rpc.call('turn/interrupt', { threadId, turnId }, z.unknown()).catch(noop);
  }

  rpc.on('turn/started', turnEventSchema, ({ threadId, turn }) => {
    working.set(threadId, turn.id);
    seenThreads.add(threadId);
    liveTurns.add(turn.id);
    if (isInterrupted) interruptTurn(threadId, turn.id);
  });
  rpc.on('turn/completed', turnEventSchema, ({ threadId, turn }) => {
    working.delete(threadId);
    if (threadId === session.threadId) ended.resolve(verdictOf(turn, resetsAt));
    if (working.size === 0) allIdle();
  });
  rpc.on('account/rateLimits/updated', rateLimitsSchema, (limits) => {
    resetsAt = resetOf(limits);
  });
  rpc.on('error', retrySchema, ({ error }) => link.report.notice(error.message));

  async function runTurn(message: AgentMessage): Promise<Verdict> {
    ended = Promise.withResolvers();
    link.report.expectAnswer();
    const starting = inputOf(rpc, request, message).then((input) =>
      rpc.call('turn/start', { threadId: session.threadId, input }, z.object({ turn: turnSchema })),
    );
    started = starting.then(
      ({ turn }) => turn.id,
      () => undefined,
    );
    await starting;
    return ended.promise;
  }

  async function steer(message: AgentMessage): Promise<boolean> {
    const [expectedTurnId, input] = await Promise.all([started, inputOf(rpc, request, message)]);
    const steering = rpc.call('turn/steer', { threadId: session.threadId, expectedTurnId, input }, z.unknown());
    return steering.then(
      () => true,
      () => false,
    );
  }

  function interrupt(): void {
    isInterrupted = true;
    for (const [threadId, turnId] of working) interruptTurn(threadId, turnId);
  }

  return {
    steer,
    interrupt,
    read: rpc.read,
    readLog: activity.readLog,
    async open() {
      session = await openSession(rpc, request);
    },
    async prompt(message) {
      isInterrupted = false;
      activity.forgetTurn();
      liveTurns.clear();
      link.report.session(session.threadId);
      let verdict = await runTurn(message);
      // Codex can answer while a subagent still works, and would hear of the result only with the next message.
      while (verdict.ok && working.size > 0 && !isInterrupted) {
        link.report.notice('Waiting for a subagent that is still at work.');
        await new Promise<void>((resolve) => {
          allIdle = resolve;
        });
        if (!isInterrupted) verdict = await runTurn({ text: subagentsFinished(activity.subagentAnswers.values()) });
      }
      if (working.size > 0) interrupt();
      return verdict;
    },
    async describe() {
      const [models, commands] = await Promise.all([listModels(rpc, session.provider), listCommands(rpc, request)]);
      return { models, commands };
    },
  };
}
