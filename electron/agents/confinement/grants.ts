import { lstat } from 'node:fs/promises';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { ancestry, isWithin, realPathOf } from '../../storage/paths.ts';
import { AGENT_SETTINGS } from './agent-settings.ts';
import type { Confinement } from './confinement.ts';
import { existing } from './reach.ts';
import { findNestedRepositories } from './repository.ts';

const PROTECTED_NAMES = ['.git', ...AGENT_SETTINGS];

/** macOS and Windows ignore letter case, and a path that does not exist yet keeps the case that the agent chose. */
const overlap = (one: string, other: string): boolean =>
  isWithin(one.toLowerCase(), other.toLowerCase()) || isWithin(other.toLowerCase(), one.toLowerCase());

/** A link that leads to nothing yet stays in a real path, and a write would follow it anywhere. */
async function hasLink(path: string): Promise<boolean> {
  const facts = await Promise.all(ancestry(path).map((each) => lstat(each).catch(() => undefined)));
  return facts.some((each) => each?.isSymbolicLink());
}

/** Whether `path` leads through git's folder or an agent's settings. */
export function isProtectedName(path: string): boolean {
  return path.split(sep).some((name) => PROTECTED_NAMES.includes(name.toLowerCase()));
}

/** Why no approval may let an agent write `path`, as a sentence; or `undefined` if one may. */
export async function whyNeverGranted(path: string, confinement: Confinement): Promise<string | undefined> {
  if (!isAbsolute(path) || path.split(/[/\\]/).includes('..')) return `${path} is not a plain, full path.`;
  const real = await realPathOf(resolve(path));
  if (await hasLink(real)) return `${path} is a link that leads to nothing.`;
  const guarded = await Promise.all([...confinement.neverGranted, ...confinement.readOnly].map(realPathOf));
  const isNamed = isProtectedName(path) || isProtectedName(real);
  const found =
    guarded.find((each) => overlap(each, real)) ??
    (isNamed ? real : undefined) ??
    existing(PROTECTED_NAMES.map((name) => join(real, name)))[0] ??
    findNestedRepositories(real)[0];
  return found && `No approval can open ${found}: the app's profile, git's settings and agents' settings stay closed.`;
}
