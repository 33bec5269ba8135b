import { join } from 'node:path';
import { without } from 'es-toolkit';
import type { ComputerSettings } from '#shared/ipc/errands.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { makeSampleFolder } from '../agents/built-in/sample-folder.ts';
import type { Platform } from '../services.ts';
import { isWithin, locate } from '../storage/paths.ts';
import { serveCustomAgents } from './custom-agents.ts';
import { withFolderOptions } from './folders/options.ts';
import { entryFor, folderForRun } from './folders/policy.ts';
import type { Computer } from './runs/context.ts';

const SAMPLE_FOLDER_NAME = 'Worklyn Sample';

export function changeSettings({ settings }: Computer, change: Partial<ComputerSettings>): Result {
  try {
    settings.update(change);
    return success();
  } catch (thrown) {
    return failure('disk', `The setting cannot be saved (${messageOf(thrown)}).`);
  }
}

/** It lies in home, where the default policy allows it and its owner can find it. */
export async function prepareSampleFolder({ policy, log }: Computer): Promise<string | undefined> {
  const rules = await policy();
  const path = join(rules.home, SAMPLE_FOLDER_NAME);
  if (!entryFor(rules, path).ok) return undefined;
  try {
    makeSampleFolder(path);
    return path;
  } catch (thrown) {
    log.warn('sample folder not made', { code: (thrown as NodeJS.ErrnoException).code });
    return undefined;
  }
}

async function allowFolder(computer: Computer, typed: string): Promise<Result> {
  const { home, profile } = await computer.policy();
  const { path, exists } = await locate(typed, home);
  if (!exists) return failure('folderMissing', `There is no folder ${typed.trim()} on this computer.`);
  if (isWithin(path, profile))
    return failure('forbidden', 'The profile of Worklyn Companion is never open to errands.');
  const { folders } = computer.settings.getState();
  if (folders.some((folder) => folder.path === path)) return failure('nameTaken', `${path} is already in the list.`);
  return changeSettings(computer, { folders: [...folders, { path, access: 'default' }] });
}

export function serveComputerMethods({ ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>, computer: Computer): void {
  serveCustomAgents(ipc, { ...computer, change: (change) => changeSettings(computer, change) });
  ipc.handle('computer.change', (change) => changeSettings(computer, change));
  ipc.handle('computer.changeFolder', ({ path, access }) => {
    const replacement = access ? { path, access } : [];
    const { folders } = computer.settings.getState();
    return changeSettings(computer, { folders: folders.flatMap((each) => (each.path === path ? replacement : each)) });
  });
  ipc.handle('computer.distrustFolder', ({ path }) =>
    changeSettings(computer, { trusted: without(computer.settings.getState().trusted, path) }),
  );
  ipc.handle('computer.findAgents', async () => {
    await computer.agents.refresh();
    void computer.agents.learnModels({ again: true });
  });
  ipc.handle('computer.changeFolderOptions', async (change) => {
    const changed = await withFolderOptions(await computer.policy(), change, computer.settings.getState);
    return changed.ok ? changeSettings(computer, { folderOptions: changed.value }) : changed;
  });
  ipc.handle('computer.listExtensions', async ({ path }) => {
    const folder = await folderForRun(await computer.policy(), path);
    return folder.ok ? success(await computer.agents.listExtensions(folder.value.path)) : folder;
  });
  ipc.handle('computer.allowFolder', async ({ path }) => {
    const chosen = path ?? (await desktop.pickFolder());
    return chosen === undefined ? success() : allowFolder(computer, chosen);
  });
  ipc.handle('errands.sampleFolder', () => prepareSampleFolder(computer));
}
