import { randomUUID } from 'node:crypto';
import { relative, sep } from 'node:path';
import { BUILT_IN_PROMPTS } from '#shared/agents/built-in.ts';
import { messageOf } from '#shared/result.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import type { Broker } from '../approvals.ts';
import { resolveInside } from '../inside-folder.ts';
import { type AgentTurn, failed, type TurnOutcome } from '../turn.ts';
import { type TurnReport, trackTurn } from '../turn-report.ts';
import { readStart, reportOn, writeText } from './tools.ts';

const NOTICE = 'I am the built-in agent, and I use no model.';
const HELP = `I understand three requests, each inside this folder only:

${BUILT_IN_PROMPTS.map((prompt) => `- \`${prompt}\``).join('\n')}

For anything else, install Claude Code, Codex, Gemini CLI or OpenCode.`;

type Request =
  | { name: 'list_folder' | 'read_file'; input: { path: string } }
  | { name: 'write_file'; input: { path: string; content: string } };

/** A quoted name, or one with an extension or a slash: "Write a poem: about spring" names no file. */
const FILE = String.raw`(?:["'\x60]([^"'\x60\n]+)["'\x60]|(?=[^\s:]*[./]\w)([^\s:]+?))`;
const READ = new RegExp(`^read +${FILE}\\.?$`, 'i');
const WRITE = new RegExp(`^write +${FILE} *:\\s*(.*)$`, 'is');

function understand(prompt: string): Request | undefined {
  if (/^report( +on +(this|the) +folder)?[.!]?$/i.test(prompt)) return { name: 'list_folder', input: { path: '.' } };
  const [matched, quoted, bare = '', content] = READ.exec(prompt) ?? WRITE.exec(prompt) ?? [];
  if (!matched) return undefined;
  const path = quoted ?? bare;
  if (content === undefined) return { name: 'read_file', input: { path } };
  return { name: 'write_file', input: { path, content: `${content}\n` } };
}

/** Why `file` may not be written, if there is a reason. */
async function objectionTo(
  file: string,
  call: Request & { id: string },
  turn: AgentTurn,
  broker: Broker,
): Promise<string | undefined> {
  if (turn.access === 'readOnly') return 'this folder is read only.';
  const segments = relative(turn.folder, file).split(sep);
  if (segments.some((segment) => segment.startsWith('.'))) return 'I leave hidden files alone.';
  if (!turn.asksBeforeChanges) return undefined;
  const permission = await unlessAborted(broker(turn, { call }, turn.signal), turn.signal);
  return permission.allow ? undefined : `it was denied. ${permission.reason}`;
}

async function carryOut(
  call: Request & { id: string },
  turn: AgentTurn,
  report: TurnReport,
  broker: Broker,
): Promise<string> {
  const { path } = call.input;
  const deny = (reason: string): string => {
    report.deny(call.id);
    report.toolResult(call.id, `Not done: ${reason}`, true);
    return `I did not ${call.name === 'write_file' ? 'write' : 'read'} ${path}: ${reason}`;
  };
  const file = path.startsWith('~/') ? undefined : await resolveInside(turn.folder, path);
  if (!file) return deny('it is outside this folder.');
  const objection = call.name === 'write_file' && (await objectionTo(file, call, turn, broker));
  if (objection) return deny(objection);
  turn.signal.throwIfAborted();
  const output = await (call.name === 'write_file'
    ? writeText(file, path, call.input.content)
    : (call.name === 'read_file' ? readStart : reportOn)(file, path));
  report.toolResult(call.id, output, false);
  return output;
}

/** Does three small, real things, so that a newcomer with no agent sees a whole errand. */
export async function runBuiltIn(turn: AgentTurn, broker: Broker): Promise<TurnOutcome> {
  await turn.onSpawn?.();
  const report = trackTurn(turn.onEvent);
  const request = understand(turn.prompt.trim());
  const call = request && { id: randomUUID(), ...request };
  if (call) report.toolCall(call);
  try {
    report.say(`${NOTICE} ${call ? await carryOut(call, turn, report, broker) : HELP}`);
    return report.outcome({ status: 'done' });
  } catch (thrown) {
    if (turn.signal.aborted) return report.outcome({ status: 'stopped' });
    if (call) report.toolResult(call.id, messageOf(thrown), true);
    return report.outcome(failed('agent', messageOf(thrown)));
  }
}
