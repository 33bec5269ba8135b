import { join } from 'node:path';
import type { ToolCall } from '#shared/conversation/events.ts';
import { realPathOf } from '../../../../storage/paths.ts';
import type { AgentLink, Verdict } from '../../driver.ts';
import type { Habits } from '../connection.ts';
import { directoriesAbove, objectionTo, projectDirectories } from '../instruction-links.ts';
import { type Action, findBlockedIn, permit, refuse, type Scope } from '../level.ts';
import { expandCommand, listCommands } from '../slash-commands.ts';
import { type FollowedCall, pathsOf, textOf } from '../tool-calls.ts';
import { directoriesIn, findLeak } from './instructions.ts';
import { ownFolder, readCommands, skillFolders } from './settings.ts';

const REFUSAL =
  /not in workspace|outside (of )?the (allowed )?workspace|denied by policy|access denied|ignored by configured/i;
/** The thought in which it says why it asks the model again. When it gives up, the turn still ends with `end_turn`. */
const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in/s;
const RETRY_DELAY = /retry (?:after|in) ([\d.]+)s/i;

export interface Start {
  /** Of instruction files. */
  names: string[];
  /** It loads no instruction file itself, and gets `instructions` with its first prompt. */
  isRestricted: boolean;
  instructions: string;
}

/** It sends neither a call's name nor its input, but its ids begin with the name. */
function readCall(facts: FollowedCall): Partial<ToolCall> {
  const name = /^(\w+?)(?:__|[_-]\d{10})/.exec(facts.toolCallId)?.[1];
  const description = textOf(facts);
  const urls = facts.kind === 'fetch' ? facts.title?.match(/https?:\/\/[^\s"]+/g) : undefined;
  const path = /Attempted path "(.*?)"/.exec(description)?.[1];
  return {
    ...(name && { name }),
    ...(path && { input: { path } }),
    ...(urls && { input: { url: urls.join(' '), description: facts.title } }),
    ...(facts.kind === 'execute' && facts.title && { input: { command: facts.title, description } }),
  };
}

function actionOf({ name, kind }: ToolCall, facts: FollowedCall): Action {
  if (facts._meta?.['gemini-cli']) return { kind: 'unknown' };
  // Its title for a fetch is cut short, so the hosts are not known.
  if (kind === 'fetch' || name === 'google_web_search') return { kind: 'web', urls: [] };
  if (kind === 'execute') return { kind: 'command' };
  if (kind === 'edit') return { kind: 'write', paths: pathsOf(facts) };
  if (kind === 'read' || kind === 'search') return { kind: 'read', paths: pathsOf(facts) };
  return { kind: 'unknown' };
}

function verdictOfRetry(cause: string): Verdict {
  if (/MAX_TOKENS/.test(cause)) return { ok: false, code: 'cutOff', error: cause };
  if (/_BLOCKED/.test(cause)) return { ok: false, code: 'refusal', error: cause };
  return { ok: false, code: 'noAnswer', error: `The model's reply was empty or broken (${cause}).` };
}

export function geminiHabits(link: AgentLink, request: Scope, { names, isRestricted, instructions }: Start): Habits {
  const { folder, installation } = request;
  const own = ownFolder(installation);
  const ownPlaces = [join(own, 'tmp'), join(own, 'extensions'), ...skillFolders(join(own, '..'))];
  let preface = instructions;
  let lastRetry: string | undefined;

  async function objectToLeakIn(directories: string[]): Promise<string | undefined> {
    const all = [...projectDirectories(folder), ...directories];
    return isRestricted ? undefined : objectionTo(await findLeak(request, all, names));
  }

  const objectToFile = (path: string) => objectToLeakIn(directoriesAbove(path, folder));

  return {
    readCall,
    refusal: REFUSAL,
    blockedIn: (output) => findBlockedIn(output, request),
    async allows(call, facts) {
      // It reads files that it does not name, each with the instruction files above it.
      const readsAnywhere = call.name === 'read_many_files';
      const objection = readsAnywhere && (await objectToLeakIn(await directoriesIn(folder)));
      if (objection) return refuse(link, call, objection).allow;
      const scope = { ...request, objectToFile, alsoReadable: await Promise.all(ownPlaces.map(realPathOf)) };
      return (await permit(link, scope, call, actionOf(call, facts))).allow;
    },
    commands: async () => listCommands(await readCommands(request)),
    async rewrite(typed) {
      const text = preface + (await expandCommand(typed, () => readCommands(request)));
      preface = '';
      // It takes a leading `$` for a `/`, and its own commands install extensions and restore files.
      return /^\s*\$/.test(text) ? `Request:\n${text}` : text;
    },
    hear(update) {
      if (update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text') {
        lastRetry = RETRY.exec(update.content.text)?.[1] ?? lastRetry;
      }
      if (update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'tool_call') lastRetry = undefined;
    },
    review(verdict) {
      const cause = lastRetry;
      lastRetry = undefined;
      if (verdict.ok) return cause ? verdictOfRetry(cause) : verdict;
      if (verdict.code === 'cutOff')
        return { ok: false, error: 'The conversation no longer fits in the model’s context.' };
      const seconds = verdict.code === 'usageLimit' && RETRY_DELAY.exec(verdict.error)?.[1];
      return seconds ? { ...verdict, resetsAt: Date.now() + Number(seconds) * 1000 } : verdict;
    },
  };
}
