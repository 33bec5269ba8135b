import { failure, type Result, success } from '#shared/result.ts';
import type { Platform } from '../services.ts';
import { locate } from '../storage/paths.ts';
import { entryFor, type FolderPolicy } from './folders/policy.ts';
import type { Computer } from './runs/context.ts';

async function findFolder(policy: FolderPolicy, typed: string): Promise<Result<string>> {
  const { path, exists } = await locate(typed, policy.home);
  if (!exists) return failure('folderMissing', `There is no folder ${typed.trim()} on this computer.`);
  const entry = entryFor(policy, path);
  return entry.ok ? success(path) : failure('forbidden', `No errand may run in ${path}: ${entry.error}.`);
}

export function serveFolderMethods({ ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>, computer: Computer): void {
  ipc.handle('computer.findFolder', async ({ path }) => {
    const chosen = path ?? (await desktop.pickFolder());
    return chosen === undefined ? success(undefined) : findFolder(await computer.policy(), chosen);
  });
}
