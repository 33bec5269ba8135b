import { basename, isAbsolute, parse, resolve, sep } from 'node:path';
import type { Denial, ToolCall } from '#shared/conversation/events.ts';
import { isWithin, namesBelow, realPathOf } from '../../../storage/paths.ts';
import { AGENT_SETTINGS } from '../../confinement/agent-settings.ts';
import type { Confinement } from '../../confinement/confinement.ts';
import { ENV_FILE } from '../../confinement/credentials.ts';
import { canRead } from '../../confinement/reach.ts';
import { resolveInside } from '../../inside-folder.ts';
import type { Grant, Permission } from '../../turn.ts';
import { findBlocked } from '../blocked.ts';
import type { AgentLink, LaunchRequest } from '../driver.ts';

/** What is written under these names is run later, by git or by an agent. */
const RUNNABLE = ['.git', ...AGENT_SETTINGS];

/** What a tool call does, as far as the folder's level is concerned. */
export type Action =
  | { kind: 'read' | 'write'; paths: string[] }
  | { kind: 'web'; urls: string[] }
  /** `unknown` is a tool of a plugin or an MCP server, which could do anything. */
  | { kind: 'command' | 'harmless' | 'unknown' };

export interface Scope extends LaunchRequest {
  confinesCommands: boolean;
  /** The agent's own files that its tools need, such as the user's skills. */
  alsoReadable?: string[];
  /** Why the agent must not touch a file that the level allows. */
  objectToFile?(path: string): Promise<string | undefined>;
}

type Ruling = { refusal: string } | { isChange?: boolean; grant?: Grant };

/** Where a tool will end up, or `undefined` if that depends on how it reads the path, or on a link to nothing. */
async function destinationOf(path: string, folder: string): Promise<string | undefined> {
  const absolute = isAbsolute(path) ? path : `${folder}${sep}${path}`;
  // Merely looking at a Windows share would offer it the user's credentials.
  if (resolve(absolute).startsWith('\\\\') && !isWithin(resolve(absolute), folder)) return undefined;
  const real = await resolveInside(parse(absolute).root, absolute);
  return real === (await realPathOf(absolute)) ? real : undefined;
}

function isReadable(path: string, { folder, extraPaths = [], alsoReadable = [], confinement }: Scope): boolean {
  const given = [folder, confinement.handedOver, confinement.temporary, ...extraPaths];
  const isIn = (place: string): boolean => isWithin(path, place);
  if (alsoReadable.some(isIn)) return true;
  return given.some(isIn) && canRead(path, confinement) && (isIn(folder) || !holdsHidden(path, confinement));
}

/** A search from there would go into the hidden place. */
export function holdsHidden(path: string, { hidden }: Confinement): boolean {
  return hidden.some((place) => isWithin(place, path));
}

function isProtected(path: string, { folder, confinement }: Scope): boolean {
  const names = isWithin(path, folder) ? namesBelow(folder, path) : [];
  return (
    names.some((name) => RUNNABLE.includes(name.toLowerCase())) ||
    confinement.readOnly.some((place) => isWithin(path, place))
  );
}

async function judgeFiles(kind: 'read' | 'write', paths: string[], scope: Scope): Promise<Ruling> {
  const outside: string[] = [];
  for (const given of paths) {
    const path = await destinationOf(given, scope.folder);
    if (!path) return { refusal: `${given} goes through a link that cannot be checked.` };
    if (kind === 'read' && !isReadable(path, scope)) return { refusal: `${given} is outside this folder.` };
    if (kind === 'write' && isProtected(path, scope))
      return { refusal: `${given} holds settings or code that is run.` };
    // An edit's errors and its diff show what is in the file.
    if (ENV_FILE.test(basename(path))) return { refusal: `${given} may hold secrets.` };
    const refusal = await scope.objectToFile?.(resolve(scope.folder, given));
    if (refusal) return { refusal };
    const isInside =
      isWithin(path, scope.confinement.temporary) || (isWithin(path, scope.folder) && isReadable(path, scope));
    if (kind === 'write' && !isInside) outside.push(path);
  }
  return { isChange: kind === 'write', grant: outside.length > 0 ? { write: outside } : undefined };
}

async function judge(action: Action, scope: Scope): Promise<Ruling> {
  const { access, confinesCommands, runsExtensions } = scope;
  if (access === 'readOnly' && (action.kind === 'write' || action.kind === 'command')) {
    return { refusal: 'This folder is read only.' };
  }
  switch (action.kind) {
    case 'read':
    case 'write':
      return judgeFiles(action.kind, action.paths, scope);
    case 'web': {
      const hosts = new Set(action.urls.map((url) => URL.parse(url)?.hostname || '*'));
      const [host = '*'] = hosts.size === 1 ? hosts : [];
      return { isChange: true, grant: access === 'network' ? undefined : { host } };
    }
    case 'command':
      return { isChange: true, grant: confinesCommands || access === 'network' ? undefined : { unconfined: true } };
    case 'unknown':
      return { isChange: true, grant: runsExtensions && access !== 'readOnly' ? undefined : { unconfined: true } };
    case 'harmless':
      return {};
  }
}

/** What a command's output says that the sandbox kept it from. */
export function findBlockedIn(output: string, scope: Scope): Denial[] {
  return scope.confinesCommands ? findBlocked(output, scope) : [];
}

export function refuse(link: AgentLink, call: ToolCall, reason: string): Permission {
  link.report.denyCall(call);
  return { allow: false, reason };
}

/** Allows what the folder's level allows, refuses what no card may grant, and asks about the rest. */
export async function permit(link: AgentLink, scope: Scope, call: ToolCall, action: Action): Promise<Permission> {
  const ruling = await judge(action, scope);
  if ('refusal' in ruling) return refuse(link, call, ruling.refusal);
  const { grant, isChange } = ruling;
  return grant || (isChange && scope.asksBeforeChanges) ? link.ask({ call, grant }) : { allow: true };
}
