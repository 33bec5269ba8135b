import { randomUUID } from 'node:crypto';
import { noop } from 'es-toolkit';
import { parseJson } from '#shared/parse-json.ts';
import type { AgentMessage } from '../../turn.ts';
import { asPlainPrompt } from '../common.ts';
import type { AgentConnection, AgentLink, LaunchRequest, Verdict } from '../driver.ts';
import { asCommand, type Command, offeredCommands } from './commands.ts';
import { openControl } from './control.ts';
import type { Instructions } from './instructions.ts';
import type { Situation } from './level.ts';
import { AFTER_CALLS, followFiles } from './nested-instructions.ts';
import { BEFORE_CALLS, createPermissions } from './permissions.ts';
import { costSchema, greetingSchema, type Line, lineSchema } from './protocol.ts';
import { followTranscript } from './transcript.ts';
import { createWriteGrants } from './write-grants.ts';

interface ClaudeSetup extends LaunchRequest {
  instructions: Instructions;
  tidyUp(): Promise<void>;
  /** Gives the sandbox's settings with more paths to write. Absent where there is no sandbox. */
  sandboxWith?(granted: string[]): object;
}

interface PendingTurn {
  verdict: PromiseWithResolvers<Verdict>;
  /** Says whether this version tells when it takes a message, without which a steering one could be lost. */
  tracksMessages: PromiseWithResolvers<boolean>;
  /** Steering messages that it has not yet taken. One that comes too late for its turn gets another, within ours. */
  untaken: Set<string>;
  /** What it said last, while it still had such a message. */
  held?: Verdict;
}

/** For a version that does not know `client_composed`, and would attach the file. */
function escapeOutsideMentions(prompt: string): string {
  return prompt.replace(/(?<=^|\s)@(?="?([/\\~]|\.\.|[a-z]:[/\\]))/gi, '\\@');
}

function userLine(
  { text, images = [] }: AgentMessage,
  commands: Command[],
): { uuid: string } & Record<string, unknown> {
  const command = asCommand(text, commands);
  const safe = command ?? escapeOutsideMentions(asPlainPrompt(text));
  const pictures = images.map(({ mimeType, data }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mimeType, data },
  }));
  const content = pictures.length > 0 ? [...pictures, ...(safe.trim() ? [{ type: 'text', text: safe }] : [])] : safe;
  // With `client_composed`, it attaches no file that the text mentions, and runs no command.
  return { type: 'user', uuid: randomUUID(), client_composed: !command, message: { role: 'user', content } };
}

export function connectClaude(
  link: AgentLink,
  { instructions, sandboxWith, tidyUp, ...request }: ClaudeSetup,
): AgentConnection {
  const situation: Situation = { ...request, cwd: request.folder, sandbox: sandboxWith ? 'unconfirmed' : 'none' };
  const grants = createWriteGrants((granted) =>
    control.request('apply_flag_settings', { settings: { sandbox: sandboxWith?.(granted) } }),
  );
  const permissions = createPermissions(link, situation, grants);
  const nested = followFiles(instructions);
  const control = openControl(link, (id, asked, withdrawn) =>
    asked.subtype === 'hook_callback' && asked.input.hook_event_name === 'PostToolUse'
      ? nested(asked)
      : permissions.answer(id, asked, withdrawn),
  );
  const readTranscript = followTranscript(link, request, { onCallEnded: permissions.end, costOf });
  let greeting = greetingSchema.parse({});
  let turn: PendingTurn | undefined;
  let costSoFar = request.resume ? undefined : 0;

  /** It tells what the whole session has cost, in earlier processes too. */
  function costOf(total: number): number | undefined {
    const before = costSoFar;
    costSoFar = total;
    return before === undefined ? undefined : Math.max(0, total - before);
  }

  function finish(verdict: Verdict): void {
    permissions.end();
    if (turn?.untaken.size) {
      turn.held = verdict;
    } else if (turn) {
      turn.tracksMessages.resolve(false);
      // After a failure the process is ended and tidied up, and its exit must not overtake the reason.
      turn.verdict.resolve(verdict.ok ? Promise.all([grants.revoked(), tidyUp()]).then(() => verdict) : verdict);
      turn = undefined;
    } else if (!verdict.ok) {
      const isAboutSettings = verdict.error.includes('--settings');
      control.giveUp(
        isAboutSettings ? `${verdict.error}\nThey are copied from your own settings.json.` : verdict.error,
      );
    }
  }

  function readLifecycle({ command_uuid, state }: Line<'command_lifecycle'>): void {
    turn?.tracksMessages.resolve(true);
    if (state === 'queued' || !turn?.untaken.delete(command_uuid)) return;
    if (state === 'started') turn.held = undefined;
    else if (turn.held) finish(turn.held);
  }

  function read(text: string): void {
    const line = parseJson(text, lineSchema);
    if (!line) return;
    control.read(line);
    if (line.type === 'command_lifecycle') readLifecycle(line);
    if (line.type === 'system' && line.subtype === 'compact_boundary') instructions.forget();
    if (line.type === 'system' && line.subtype === 'init') {
      situation.memory = line.memory_paths?.auto;
      turn?.tracksMessages.resolve(false);
    }
    const verdict = readTranscript(line);
    if (verdict) finish(verdict);
  }

  return {
    read,
    async open() {
      const greeted = control.request('initialize', { hooks: { PreToolUse: BEFORE_CALLS, PostToolUse: AFTER_CALLS } });
      if (request.resume) control.request('get_session_cost').then(costSchema.parseAsync).then(costOf).catch(noop);
      greeting = greetingSchema.parse((await greeted) ?? {});
      if (greeting.hooks_applied === false) throw new Error('It would not let the app check its tool calls.');
      if (sandboxWith && greeting.sandbox_enabled) situation.sandbox = 'on';
      if (situation.sandbox === 'unconfirmed')
        link.report.notice('Claude Code did not confirm its sandbox, so each command asks first.');
    },
    prompt(message) {
      turn = { verdict: Promise.withResolvers(), tracksMessages: Promise.withResolvers(), untaken: new Set() };
      link.send(userLine(message, offeredCommands(greeting.commands)));
      return turn.verdict.promise;
    },
    async steer(message) {
      const steered = turn;
      // It runs a command only between turns, so that one is left for the next.
      if (asCommand(message.text, offeredCommands(greeting.commands))) return false;
      if (!(await steered?.tracksMessages.promise) || !turn || turn !== steered) return false;
      const line = userLine(message, []);
      turn.untaken.add(line.uuid);
      link.send(line);
      return true;
    },
    interrupt() {
      turn?.untaken.clear();
      control.dropQuestions();
      control.request('interrupt', { cancel_queued: true }).catch(noop);
    },
    describe: async () => ({
      models: greeting.models
        .filter(({ value }) => value !== 'default')
        .map(({ value, displayName }) => ({ id: value, label: displayName, provider: 'anthropic' })),
      commands: offeredCommands(greeting.commands).map(({ name, description }) => ({ name, description })),
    }),
  };
}
