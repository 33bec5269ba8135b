import { lstat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ToolCall } from '#shared/conversation/events.ts';
import { ancestry, isWithin, namesBelow, realPathOf } from '../../../storage/paths.ts';
import { AGENT_SETTINGS } from '../../confinement/agent-settings.ts';
import { whyNeverGranted } from '../../confinement/grants.ts';
import { canRead, canWrite } from '../../confinement/reach.ts';
import type { Grant } from '../../turn.ts';
import type { LaunchRequest } from '../driver.ts';
import { declaredWrites, type GrantedPath, HOW_TO_ASK } from './write-grants.ts';

/** File tools run in Claude Code's own process, where these show its variables. */
const KERNEL = ['/proc', '/dev', '/sys'];
const PROTECTED_NAMES = ['.git', ...AGENT_SETTINGS];
const READ_ONLY = { refusal: 'This turn is read only. Say what you would change instead.' };

/** What the folder's level says about a call. With no `refusal` and no `grant`, it allows it. */
export interface Ruling {
  refusal?: string;
  grant?: Grant;
  /** It changes something, so `asksBeforeChanges` applies. */
  isChange?: boolean;
  /** What the sandbox must be widened by. */
  opens?: GrantedPath[];
}

export interface Situation extends LaunchRequest {
  /** `unconfirmed` is for a Claude Code that does not say that it uses the sandbox it was given. */
  sandbox: 'on' | 'none' | 'unconfirmed';
  /** Where Claude Code's shell stands, which relative paths start from. */
  cwd: string;
  /** Where it keeps this session's long tool results. */
  results?: string;
  /** Where it keeps its notes on this project. */
  memory?: string;
}

/** Where a file tool would end up, or `undefined` if that cannot be told. */
async function targetOf(typed: unknown, { cwd, installation }: Situation): Promise<string | undefined> {
  const text = String(typed ?? '').trim();
  // Merely looking at a Windows share would offer the user's credentials to its host.
  if (/^[/\\]{2}/.test(text)) return undefined;
  const path = resolve(
    cwd,
    text.replace(/^~(?=$|[/\\])/, () => installation.home),
  );
  const real = await realPathOf(path);
  const facts = await Promise.all(ancestry(real).map((each) => lstat(each).catch(() => undefined)));
  const isKernels = KERNEL.some((top) => isWithin(path, top) || isWithin(real, top));
  return isKernels || facts.some((each) => each?.isSymbolicLink()) ? undefined : real;
}

async function isOwn(path: string, places: (string | undefined)[]): Promise<boolean> {
  const real = await Promise.all(places.flatMap((place) => (place ? [realPathOf(place)] : [])));
  return real.some((place) => isWithin(path, place));
}

async function ruleOnRead(typed: unknown, situation: Situation): Promise<Ruling> {
  const { confinement, results, memory } = situation;
  const path = await targetOf(typed, situation);
  // A search must not run through a hidden place. One inside a readable place is left out of it by a `deny` rule.
  const isOpen = (real: string): boolean =>
    canRead(real, confinement) &&
    (confinement.readable.some((place) => isWithin(real, place)) ||
      !confinement.hidden.some((place) => isWithin(place, real)));
  if (path && (isOpen(path) || (await isOwn(path, [results, memory])))) return {};
  return { refusal: `${typed} lies outside what this folder may read. The user can add it on This computer.` };
}

async function ruleOnWrites(typed: unknown[], situation: Situation): Promise<Ruling> {
  const { confinement, folder, access, memory } = situation;
  if (access === 'readOnly') return READ_ONLY;
  const opens: GrantedPath[] = [];
  for (const each of typed) {
    const path = await targetOf(each, situation);
    if (!path) return { refusal: `${each} is not a plain file or folder.` };
    const names = isWithin(path, folder) ? namesBelow(folder, path) : namesBelow('', path);
    const isProtected = names.some((name) => PROTECTED_NAMES.includes(name.toLowerCase()));
    if ((canWrite(path, confinement) && !isProtected) || (await isOwn(path, [memory]))) continue;
    const refusal = await whyNeverGranted(path, confinement);
    if (refusal) return { refusal };
    opens.push({ path, isFolder: /[/\\]$/.test(String(each)) });
  }
  return { isChange: true, ...(opens.length > 0 && { opens, grant: { write: opens.map(({ path }) => path) } }) };
}

async function ruleOnCommand({ name, input }: ToolCall, situation: Situation): Promise<Ruling> {
  const { access, sandbox } = situation;
  if (sandbox !== 'on' || name !== 'Bash') {
    if (access === 'readOnly') return READ_ONLY;
    return access === 'network' && sandbox === 'none' ? { isChange: true } : { grant: { unconfined: true } };
  }
  const declared = declaredWrites(String(input.command));
  if (declared.length > 0) return ruleOnWrites(declared, situation);
  return input.dangerouslyDisableSandbox ? { refusal: HOW_TO_ASK } : { isChange: true };
}

function ruleOnHost(host: string | undefined, { access }: Situation): Ruling {
  if (!host) return { refusal: 'That is not a web address.' };
  return access === 'network' ? { isChange: true } : { grant: { host } };
}

/** A pattern can start elsewhere than the folder that is searched, and each choice in braces can too. */
async function ruleOnGlob({ path = '.', pattern }: ToolCall['input'], situation: Situation): Promise<Ruling> {
  const [, start = '', rest = ''] = /^((?:[^*?[{]*[/\\])?)(.*)$/s.exec(String(pattern)) ?? [];
  if (/(^|[/\\{,])\.\.([/\\},]|$)|^\{(.*,)?[/\\~]/.test(rest))
    return { refusal: 'Name the folder to search in `path`.' };
  const ruling = await ruleOnRead(path, situation);
  const isRelative = !/^([/\\~]|[a-z]:)/i.test(start);
  return ruling.refusal || !start ? ruling : ruleOnRead(isRelative ? `${path}/${start}` : start, situation);
}

/** `undefined` for a tool that touches nothing outside the conversation. */
export async function ruleOn(call: ToolCall, situation: Situation): Promise<Ruling | undefined> {
  const { name, input } = call;
  switch (name) {
    case 'Read':
      return ruleOnRead(input.file_path, situation);
    case 'Grep':
      return ruleOnRead(input.path ?? '.', situation);
    case 'Glob':
      return ruleOnGlob(input, situation);
    case 'Write':
    case 'Edit':
      return ruleOnWrites([input.file_path], situation);
    case 'NotebookEdit':
      return ruleOnWrites([input.notebook_path], situation);
    case 'Bash':
    case 'PowerShell':
      return ruleOnCommand(call, situation);
    case 'WebFetch':
      return ruleOnHost(URL.parse(String(input.url))?.hostname, situation);
    case 'WebSearch':
      return ruleOnHost('*', situation);
    case 'Task':
    case 'Agent':
      return input.isolation ? { refusal: 'A subagent must work in this folder. Leave out `isolation`.' } : undefined;
    case 'Skill':
      return {};
    default:
      if (!name.startsWith('mcp__')) return undefined;
      return situation.access === 'readOnly' ? { grant: { unconfined: true } } : { isChange: true };
  }
}
