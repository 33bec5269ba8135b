import { compact } from 'es-toolkit';
import { z } from 'zod';
import type { AgentCommand } from '#shared/agents/agent.ts';
import type { ToolCall } from '#shared/conversation/events.ts';
import { toolInputSchema } from '../../common.ts';
import type { AgentLink } from '../../driver.ts';
import type { Controls, Habits } from '../connection.ts';
import { verdictOfError } from '../endings.ts';
import { type Action, findBlockedIn, permit, type Scope } from '../level.ts';
import { expandCommand, listCommands, type SlashCommand, skillCommand, templateCommand } from '../slash-commands.ts';
import type { FollowedCall } from '../tool-calls.ts';
import type { Ruling } from './plugin.ts';

/** It waits as long as a provider asks, even for hours, and says nothing of it over ACP. */
const MAX_RETRY_WAIT_MS = 60_000;
const REFUSAL = /rule which prevents you/;
const HARMLESS = ['task', 'skill', 'todowrite', 'todoread', 'invalid'];
const BUILT_IN_COMMANDS = ['init', 'review'];
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):([^\n]*)/gm;

const commandSchema = z.object({ template: z.string().catch(''), description: z.unknown().optional() });
const readySchema = z.object({ commands: z.record(z.string(), commandSchema).catch({}) });
const checkSchema = z.object({ tool: z.string(), sessionID: z.string(), callID: z.string(), args: toolInputSchema });
const todoSchema = z.object({ content: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) });
const todosSchema = z.array(todoSchema.optional().catch(undefined)).catch([]);
const retrySchema = z.object({ message: z.string(), next: z.number() });
const count = z.number().catch(0);
const stepSchema = z.object({
  sessionID: z.string(),
  reason: z.string(),
  cost: count,
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});

function actionOf({ name, input }: ToolCall): Action {
  const path = String(input.filePath ?? input.path ?? '.');
  if (name === 'read' || name === 'grep' || name === 'glob' || name === 'list') {
    return { kind: 'read', paths: [input.filePath, input.path].filter((given) => typeof given === 'string') };
  }
  if (name === 'edit' || name === 'write') return { kind: 'write', paths: [path] };
  if (name === 'apply_patch') {
    return {
      kind: 'write',
      paths: [...String(input.patchText).matchAll(PATCHED_FILE)].map(([, file = '']) => file.trim()),
    };
  }
  if (name === 'bash') return { kind: 'command' };
  if (name === 'webfetch') return { kind: 'web', urls: [String(input.url)] };
  if (name === 'websearch') return { kind: 'web', urls: [] };
  return { kind: HARMLESS.includes(name) ? 'harmless' : 'unknown' };
}

function diffsOf(
  name: string,
  { filePath: path, oldString, newString, content }: ToolCall['input'],
): ToolCall['diffs'] {
  const newText = name === 'edit' ? newString : name === 'write' && content;
  if (typeof path !== 'string' || typeof newText !== 'string') return undefined;
  return [{ path, newText, oldText: typeof oldString === 'string' ? oldString : undefined }];
}

/** A call's first title is its tool's name. */
function readCall({ firstTitle, rawInput }: FollowedCall): Partial<ToolCall> {
  return firstTitle ? { name: firstTitle, diffs: diffsOf(firstTitle, toolInputSchema.parse(rawInput)) } : {};
}

export function openCodeHabits(link: AgentLink, scope: Scope): Habits {
  const allowed = new Set<string>();
  /** Known once the plugin has started. */
  let templates: SlashCommand[] | undefined;
  let isCutOff = false;
  /** Of the provider's last error. */
  let status: number | undefined;

  async function check(asked: z.infer<typeof checkSchema>, controls: Controls): Promise<Ruling> {
    const { tool: name, callID: id, args: input } = asked;
    if (controls.isOwnSession(asked.sessionID)) {
      await controls.whenReported(id);
      if (name === 'todowrite') link.report.plan(compact(todosSchema.parse(input.todos)));
    }
    const call = { id, name, input, diffs: diffsOf(name, input) };
    // Only reading a file loads the instruction files above it.
    const objectToFile = name === 'read' ? scope.objectToFile : undefined;
    const permission = await permit(link, { ...scope, objectToFile }, call, actionOf(call));
    if (!permission.allow) return { refusal: permission.reason };
    allowed.add(id);
    return {};
  }

  function commandsAmong(offered: AgentCommand[]): SlashCommand[] {
    const rest = offered.map(({ name, description }) =>
      BUILT_IN_COMMANDS.includes(name)
        ? // It would run what stands between backticks, and attach the file that follows an `@`.
          { name, description, expand: (args: string) => `/${name} ${args.replace(/[`@]/g, '')}` }
        : skillCommand(name, description),
    );
    return [...(templates ?? []), ...rest];
  }

  return {
    readCall,
    refusal: REFUSAL,
    blockedIn: (output) => findBlockedIn(output, scope),
    steers: true,
    countsUsage: true,
    allows: async ({ id }) => allowed.has(id),
    commands: async (offered) => listCommands(commandsAmong(await offered())),
    rewrite: (text, offered) => expandCommand(text, async () => commandsAmong(await offered())),
    check() {
      if (!templates)
        throw new Error('It did not load the plugin that keeps it within the folder, so nothing was sent.');
    },
    review(verdict) {
      allowed.clear();
      if (verdict.ok) return isCutOff ? { ok: false, code: 'cutOff', error: '' } : verdict;
      return status && !verdict.code ? verdictOfError(`${verdict.error} (${status})`) : verdict;
    },
    extend(app, controls) {
      app.onRequest('_companion/check', checkSchema, ({ params }) => check(params, controls));
      app.onNotification('_companion/ready', readySchema, ({ params }) => {
        templates = Object.entries(params.commands).map(([name, { template, description }]) =>
          templateCommand(name, description, template, /\$(?:ARGUMENTS|\d+)/g),
        );
      });
      app.onNotification('_companion/step', stepSchema, ({ params: { sessionID, reason, tokens, cost } }) => {
        const input = tokens.input + tokens.cache.read + tokens.cache.write;
        link.report.countTokens({ input, output: tokens.output + tokens.reasoning, cost });
        if (controls.isOwnSession(sessionID)) isCutOff = reason === 'length';
        status = undefined;
      });
      app.onNotification('_companion/error', z.object({ status: z.number() }), ({ params }) => {
        status = params.status;
      });
      app.onNotification('_companion/retry', retrySchema, ({ params: { message, next } }) => {
        if (next - Date.now() <= MAX_RETRY_WAIT_MS) return link.report.notice(`OpenCode will try again: ${message}`);
        controls.abandon({ ok: false, code: 'usageLimit', error: message, resetsAt: next });
      });
    },
  };
}
