import { isEqual } from 'es-toolkit';
import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { canWrite, existing } from '../../confinement/reach.ts';
import { findBlocked } from '../blocked.ts';
import type { AgentLink, LaunchRequest } from '../driver.ts';
import { callOf, commandCall, outputOf, pathsOf, type ToolItem, toolItemSchema } from './items.ts';
import type { Rpc } from './rpc.ts';

/** Makes Codex log its tool calls as JSON. A command that the sandbox stops at once is reported in no other way. */
export const LOG_VARIABLES = { LOG_FORMAT: 'json', RUST_LOG: 'off,codex_otel.log_only[{call_id}]=info' };

const inThread = { threadId: z.string() };
const textItemSchema = z.object({ type: z.enum(['agentMessage', 'plan']), id: z.string(), text: z.string() });
const itemEventSchema = z.object({ ...inThread, item: z.union([toolItemSchema, textItemSchema]) });
const deltaSchema = z.object({ ...inThread, itemId: z.string(), delta: z.string() });
const planSchema = z.object({
  ...inThread,
  plan: z.array(z.object({ step: z.string(), status: z.enum(['pending', 'inProgress', 'completed']) })),
});
const usageSchema = z.object({
  threadId: z.string(),
  turnId: z.string(),
  tokenUsage: z.object({ last: z.object({ inputTokens: z.number(), outputTokens: z.number() }), total: z.unknown() }),
});
const logSchema = z.object({
  fields: z.object({
    call_id: z.string(),
    outcome: z.string().optional(),
    arguments: z.string().optional(),
    output: z.string().optional(),
  }),
});

export interface Activity {
  /** The tool calls that have begun and not ended. */
  running: Map<string, ToolItem>;
  /** Gives true for a line that it understood. */
  readLog(line: string): boolean;
  /** The last thing that each subagent said in this turn, by its thread. */
  subagentAnswers: Map<string, string>;
  forgetTurn(): void;
}

export interface ActivityListener {
  /** False for a subagent's thread, whose words are not the answer. */
  isMain(threadId: string): boolean;
  /** False for a turn from before this process, which a resumed session reports again. */
  isLive(turnId: string): boolean;
  onSubagent(threadId: string): void;
}

/** Reports what Codex says and does. */
export function followActivity(
  rpc: Rpc,
  link: AgentLink,
  request: LaunchRequest,
  { isMain, isLive, onSubagent }: ActivityListener,
): Activity {
  const running = new Map<string, ToolItem>();
  const begun = new Set<string>();
  const stopped = new Set<string>();

  const subagentAnswers = new Map<string, string>();
  const totals = new Map<string, unknown>();
  /** In the model's current reply. */
  let hasSpoken = false;
  /** True the first time. */
  const begin = (id: string): boolean => !begun.has(id) && Boolean(begun.add(id));

  /** An edit through a link that leads outside fails with no reason given. */
  const isBlockedEdit = (item: ToolItem): boolean =>
    item.type === 'fileChange' &&
    item.status === 'failed' &&
    existing(pathsOf(item.changes)).some((path) => !canWrite(path, request.confinement));

  function reportBlocked(output: string, cwd?: string): void {
    const denials = findBlocked(output, { ...request, folder: cwd || request.folder });
    for (const denial of denials) link.report.noteDenial(denial);
  }

  rpc.on('item/started', itemEventSchema, ({ item }) => {
    if ('text' in item) return;
    running.set(item.id, item);
    if (begin(item.id)) link.report.toolCall(callOf(item));
  });
  rpc.on('item/completed', itemEventSchema, ({ threadId, item }) => {
    if ('text' in item && !isMain(threadId)) subagentAnswers.set(threadId, item.text);
    hasSpoken ||= 'text' in item && isMain(threadId) && item.text.trim() !== '';
    if ('text' in item) return void (isMain(threadId) && begin(item.id) && link.report.say(item.text));
    running.delete(item.id);
    if (begin(item.id)) link.report.toolCall(callOf(item));
    else if (item.type === 'webSearch') link.report.toolUpdate(callOf(item));
    link.report.toolResult(item.id, outputOf(item), item.status !== 'completed');
    if (item.status === 'declined' || isBlockedEdit(item)) link.report.deny(item.id);
    if (item.type === 'commandExecution') reportBlocked(outputOf(item), item.cwd);
    if (item.type === 'collabAgentToolCall' && item.tool === 'spawnAgent') item.receiverThreadIds.forEach(onSubagent);
  });
  rpc.on('item/agentMessage/delta', deltaSchema, ({ threadId, itemId, delta }) => {
    if (isMain(threadId) && delta) link.report[begin(itemId) ? 'say' : 'sayMore'](delta);
  });
  for (const kind of ['summaryTextDelta', 'textDelta']) {
    rpc.on(
      `item/reasoning/${kind}`,
      deltaSchema,
      ({ threadId, delta }) => isMain(threadId) && link.report.think(delta),
    );
  }
  rpc.on('item/reasoning/summaryPartAdded', z.object({ ...inThread, summaryIndex: z.number() }), (part) => {
    if (isMain(part.threadId) && part.summaryIndex > 0) link.report.think('\n\n');
  });
  rpc.on('turn/plan/updated', planSchema, ({ threadId, plan }) => {
    if (!isMain(threadId)) return;
    link.report.plan(
      plan.map(({ step, status }) => ({ content: step, status: status === 'inProgress' ? 'in_progress' : status })),
    );
  });
  rpc.on('thread/tokenUsage/updated', usageSchema, ({ threadId, turnId, tokenUsage: { last, total } }) => {
    const isRepeat = total !== undefined && isEqual(total, totals.get(threadId));
    totals.set(threadId, total);
    if (!isLive(turnId) || isRepeat) return;
    link.report.countTokens({ input: last.inputTokens, output: last.outputTokens });
    if (!isMain(threadId)) return;
    // This closes each reply of the model. Some tools make no item, so only this shows that the last one was empty.
    if (!hasSpoken) link.report.expectAnswer();
    hasSpoken = false;
  });

  return {
    running,
    subagentAnswers,
    forgetTurn() {
      for (const each of [running, begun, stopped, subagentAnswers]) each.clear();
    },
    readLog(line) {
      const fields = parseJson(line, logSchema)?.fields;
      if (!fields) return false;
      const { call_id: id, output = '' } = fields;
      if (fields.outcome === 'denied') stopped.add(id);
      const command = stopped.has(id) && parseJson(fields.arguments ?? '', z.object({ cmd: z.string() }))?.cmd;
      if (command && begin(id)) {
        link.report.toolCall(commandCall(id, command));
        link.report.toolResult(id, output.replace(/^[\s\S]*?^Output:\n/m, ''), true);
        reportBlocked(output);
      }
      return true;
    },
  };
}
