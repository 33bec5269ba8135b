import { failure, type Result, success } from '#shared/result.ts';
import type { Platform } from '../services.ts';
import { locate } from '../storage/paths.ts';
import { createFileFinder } from './folders/find-files.ts';
import { entryFor, type FolderPolicy, folderForRun } from './folders/policy.ts';
import type { Computer } from './runs/context.ts';

async function findFolder(policy: FolderPolicy, typed: string): Promise<Result<string>> {
  const { path, exists } = await locate(typed, policy.home);
  if (!exists) return failure('folderMissing', `There is no folder ${typed.trim()} on this computer.`);
  const entry = entryFor(policy, path);
  return entry.ok ? success(path) : failure('forbidden', `No errand may run in ${path}: ${entry.error}.`);
}

export function serveFolderMethods({ ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>, computer: Computer): void {
  const findFiles = createFileFinder();
  ipc.handle('errands.findFiles', async ({ folder, query }) => {
    const allowed = await folderForRun(await computer.policy(), folder);
    return allowed.ok ? findFiles(allowed.value.path, query) : [];
  });
  ipc.handle('computer.findFolder', async ({ path }) => {
    const chosen = path ?? (await desktop.pickFolder());
    return chosen === undefined ? success(undefined) : findFolder(await computer.policy(), chosen);
  });
}
