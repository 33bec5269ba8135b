import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { findRepository, type Repository } from '../../agents/confinement/repository.ts';
import type { ChangesContext } from './context.ts';
import { type Git, openGit } from './git.ts';

export interface Workplace {
  git: Git;
  folder: string;
  repository?: Repository;
  /** For files that are needed only while one command runs. */
  temporary: string;
}

/** Throws where git is not installed. */
export function workplaceFor({ records, env, home, profile }: ChangesContext, folder: string): Workplace {
  const git = openGit(records.home, folder, env);
  if (!git.ok) throw new Error(git.error);
  const repository = findRepository(folder, [home, profile]);
  return { git: git.value, folder, repository, temporary: join(records.home, 'temporary') };
}

export async function inScratchFolder<Value>(
  temporary: string,
  work: (scratch: string) => Promise<Value>,
): Promise<Value> {
  await mkdir(temporary, { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(temporary, 'scratch-'));
  return work(scratch).finally(() => rm(scratch, { recursive: true, force: true }));
}
