import { mkdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { difference, omit, uniq } from 'es-toolkit';
import { z } from 'zod';
import { isWithin } from '../../../storage/paths.ts';
import { credentialFilesIn, findCredentialVariables } from '../../confinement/credentials.ts';
import { entriesOf, readSmallFile } from '../../confinement/files.ts';
import { existing } from '../../confinement/reach.ts';
import type { Environment } from '../../environment.ts';
import type { LaunchRequest } from '../driver.ts';
import { codexHome, type UserConfig } from './user-config.ts';

type Access = 'read' | 'write' | 'deny';

/** Codex's own idea of a minimal system includes these on macOS. */
const MAC_TEMPORARY = ['/private/tmp', '/private/var/tmp'];
/** Codex takes a path with one of these characters for a pattern, which can only be denied. */
const asPattern = (path: string): string => path.replace(/[*?[\]]/g, '[$&]');

export interface CodexRequest extends LaunchRequest {
  /** False on Windows, where none of Codex's sandboxes can be told to read only some places. */
  canConfine: boolean;
}

/** The model reads a skill with a command. The user may have linked theirs from elsewhere. */
function ownSkills({ installation }: LaunchRequest): string[] {
  const roots = [join(codexHome(installation), 'skills'), join(installation.home, '.agents/skills')];
  const links = roots.flatMap((root) => entriesOf(root).filter((entry) => entry.isSymbolicLink()));
  const linked = links
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => existing([join(path, 'SKILL.md')]).length > 0);
  return existing([...roots, ...linked, join(codexHome(installation), 'plugins/cache')]).filter(
    (path) => !isWithin(path, installation.profile) && !isWithin(installation.home, path),
  );
}

/** Commands start from an empty file system, so most hidden places need no entry. */
function accessByPath(request: LaunchRequest): Map<string, Access> {
  const { readable, writable, readOnly, system, scratch } = request.confinement;
  const skills = ownSkills(request);
  const hidden = [
    ...request.confinement.hidden,
    ...credentialFilesIn(skills.filter((path) => !isWithin(path, request.folder))),
  ];
  const allowed = uniq([...system, ...readable, ...skills]);
  const hasException = (path: string): boolean => allowed.some((each) => isWithin(each, path));
  // A denial would also hide what is readable inside it, so such a place is left out of its parent instead.
  const around = (path: string): string[] => {
    if (hidden.includes(path)) return [];
    if (!hidden.some((each) => isWithin(each, path) && hasException(each))) return [path];
    return entriesOf(path)
      .filter((entry) => !entry.isSymbolicLink())
      .flatMap(({ name }) => around(join(path, name)));
  };
  const reads = allowed.flatMap(around);
  const isExposed = (path: string): boolean => [...reads, ...writable].some((each) => isWithin(path, each));
  const always = [request.installation.profile, ...(process.platform === 'darwin' ? MAC_TEMPORARY : [])];
  // With no denial at all, Codex would let a command that a rule of the user's allows out of the sandbox.
  const closed = join(scratch, 'closed');
  mkdirSync(closed, { recursive: true });
  const denials = [closed, ...hidden.filter(isExposed), ...always.filter((path) => !hasException(path))];
  const as = (access: Access, paths: string[]): [string, Access][] => paths.map((path) => [path, access]);
  return new Map([...as('read', reads), ...as('write', writable), ...as('read', readOnly), ...as('deny', denials)]);
}

/** The confinement as one of Codex's permission profiles. */
export function permissionProfile(request: CodexRequest): object {
  const network = { enabled: request.access === 'network' };
  if (!request.canConfine) return { extends: request.access === 'readOnly' ? ':read-only' : ':workspace', network };
  const inFolder: Record<string, Access> = {};
  const elsewhere: Record<string, Access> = {};
  for (const [path, access] of accessByPath(request)) {
    const isInFolder = isWithin(path, request.folder);
    const name = isInFolder ? relative(request.folder, path).replaceAll(sep, '/') || '.' : path;
    const entries = isInFolder ? inFolder : elsewhere;
    if (asPattern(name) === name) entries[name] = access;
    // What cannot be named as read only in a writable folder is hidden. Elsewhere it is hidden already.
    else if (access === 'deny' || isInFolder) elsewhere[`${asPattern(path)}{,/**}`] = 'deny';
  }
  return {
    filesystem: { ':minimal': 'read', ...elsewhere, ':workspace_roots': inFolder },
    network,
  };
}

/** Keeps the user's own filters, and takes credentials out of what their settings and Codex's `.env` add. */
export function environmentPolicy(request: CodexRequest, { shell_environment_policy: own }: UserConfig): object {
  const { confinement, installation, extraVariables = [] } = request;
  const filtered = (kind: string): string[] =>
    Object.keys(own?.filters ?? {}).filter((name) => own?.filters?.[name] === kind);
  const credentialsIn = (env: Environment): string[] => difference(findCredentialVariables(env), extraVariables);
  const given = request.canConfine ? confinement.env : {};
  const dotEnv = parseEnv(readSmallFile(join(codexHome(installation), '.env'))) as Environment;
  const only = own?.include_only ?? filtered('include');
  // A setting of the user's cannot be removed, only replaced.
  const emptied = credentialsIn(omit(own?.set ?? {}, Object.keys(given))).map((name) => [name, '']);
  return {
    ignore_default_excludes: true,
    experimental_use_profile: false,
    exclude: [...(own?.exclude ?? filtered('exclude')), ...confinement.hiddenVariables, ...credentialsIn(dotEnv)],
    include_only: only.length > 0 ? [...only, ...Object.keys(given), ...extraVariables] : [],
    set: { ...Object.fromEntries(emptied), ...given },
  };
}

/** What Codex says is in force, once it has opened a session. */
export const inForceSchema = z.object({
  activePermissionProfile: z.object({ id: z.string(), extends: z.string().nullish() }).nullish(),
  approvalPolicy: z.unknown().optional(),
  approvalsReviewer: z.string().nullish(),
  sandbox: z.object({ type: z.string(), networkAccess: z.unknown().optional() }).nullish(),
});

/** Where commands cannot be confined, each one is asked about, except at the level that lets them run. */
export function approvalPolicy({ canConfine, access }: CodexRequest): string {
  return canConfine || access === 'network' ? 'on-request' : 'untrusted';
}

/** An old version, or an administrator's settings, may put something else in place of what was asked for. */
export function isAsAsked(inForce: z.infer<typeof inForceSchema>, profile: string, request: CodexRequest): boolean {
  const { activePermissionProfile: active, sandbox } = inForce;
  return (
    active?.id === profile &&
    (!active.extends || !request.canConfine) &&
    inForce.approvalPolicy === approvalPolicy(request) &&
    inForce.approvalsReviewer === 'user' &&
    ['readOnly', 'workspaceWrite'].includes(sandbox?.type ?? '') &&
    (request.access === 'network' || sandbox?.networkAccess === false)
  );
}
