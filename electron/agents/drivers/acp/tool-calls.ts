import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { isNil, noop, omitBy, withTimeout } from 'es-toolkit';
import type { Denial, FileDiff, ToolCall } from '#shared/conversation/events.ts';
import { toolInputSchema } from '../common.ts';
import type { AgentLink } from '../driver.ts';

const REPORT_WAIT_MS = 2000;

/** All that the agent has said about one call so far. */
export type FollowedCall = ToolCallUpdate & { firstTitle?: string | null };

export interface CallHabits {
  /** For an agent that gives a call's name or input in some other place than the protocol's. */
  readCall?(facts: FollowedCall): Partial<ToolCall>;
  /** Matches the error of a call that the agent refused by itself. */
  refusal?: RegExp;
  /** The denials that a command's output tells of. */
  blockedIn?(output: string): Denial[];
}

export function pathsOf({ locations, content }: FollowedCall): string[] {
  return [...new Set([...(locations ?? []), ...diffsIn(content)].map(({ path }) => path))];
}

export function textOf({ content }: FollowedCall): string {
  const texts = content?.map((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : '',
  );
  return texts?.filter(Boolean).join('\n') ?? '';
}

function diffsIn(content: FollowedCall['content']): FileDiff[] {
  return (content ?? [])
    .filter((part) => part.type === 'diff')
    .map(({ path, oldText, newText }) => ({ path, oldText, newText }));
}

/** Gathers the updates of each call, and reports it once when its input is known and once when it ends. */
export function followCalls(link: AgentLink, habits: CallHabits) {
  const running = new Map<string, FollowedCall>();
  const reported = new Set<string>();
  const waiting = new Map<string, () => void>();

  function callOf(facts: FollowedCall): ToolCall {
    const { toolCallId: id, name, kind, title } = facts;
    const [path] = pathsOf(facts);
    const diffs = diffsIn(facts.content);
    const standIn = kind === 'execute' ? { command: title } : path ? { path } : title ? { description: title } : {};
    return {
      id,
      name: name ?? kind ?? 'tool',
      input: isNil(facts.rawInput) ? standIn : toolInputSchema.parse(facts.rawInput),
      kind: kind ?? undefined,
      title: title ?? undefined,
      diffs: diffs.length > 0 ? diffs : undefined,
      ...habits.readCall?.(facts),
    };
  }

  function merge(update: ToolCallUpdate): FollowedCall {
    const facts = { firstTitle: update.title, ...running.get(update.toolCallId), ...omitBy(update, isNil) };
    const followed = { ...facts, toolCallId: update.toolCallId };
    running.set(update.toolCallId, followed);
    return followed;
  }

  function report(facts: FollowedCall): void {
    if (reported.has(facts.toolCallId)) return;
    reported.add(facts.toolCallId);
    link.report.toolCall(callOf(facts));
    waiting.get(facts.toolCallId)?.();
  }

  return {
    update(update: ToolCallUpdate): void {
      const facts = merge(update);
      const { toolCallId: id, status = 'pending' } = facts;
      // Until it runs or asks, its input may still be on its way from the model.
      if (status !== 'pending') report(facts);
      if (status !== 'completed' && status !== 'failed') return;
      const output = textOf(facts);
      if (status === 'failed' && habits.refusal?.test(output)) link.report.deny(id);
      const diffs = diffsIn(facts.content);
      link.report.toolResult(id, output, status === 'failed', diffs.length > 0 ? { diffs } : undefined);
      if (facts.kind === 'execute')
        for (const denial of habits.blockedIn?.(output) ?? []) link.report.noteDenial(denial);
      running.delete(id);
      reported.delete(id);
    },
    /** The call that a request for permission is about. */
    asked(update: ToolCallUpdate): [ToolCall, FollowedCall] {
      const facts = merge(update);
      report(facts);
      return [callOf(facts), facts];
    },
    async whenReported(id: string): Promise<void> {
      if (reported.has(id)) return;
      await withTimeout(() => new Promise<void>((resolve) => waiting.set(id, resolve)), REPORT_WAIT_MS).catch(noop);
      waiting.delete(id);
    },
  };
}
