import { mainState } from '#renderer/app/main-state.ts';
import { call } from '#shared/ipc/client.ts';
import type { FolderOptions } from '#shared/ipc/errands.ts';
import type { Result } from '#shared/result.ts';

export type OptionList = 'paths' | 'variables' | 'customAgents';

let lastChange: Promise<unknown> = Promise.resolve();

/** One after another, each from the list that the one before left, so that two quick changes both hold. */
export function changeList(path: string, list: OptionList, change: (now: string[]) => string[]): Promise<Result> {
  const changed = lastChange.then(() => {
    const now = mainState.getState().computer.settings.folderOptions.find((each) => each.path === path)?.[list];
    return call('computer.changeFolderOptions', { path, [list]: change(now ?? []) });
  });
  lastChange = changed.catch(() => undefined);
  return changed;
}

export function useFolderOptions(path: string): FolderOptions | undefined {
  return mainState(({ computer }) => computer.settings.folderOptions.find((each) => each.path === path));
}
