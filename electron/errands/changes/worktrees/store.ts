import { hash } from 'node:crypto';
import { basename, join, relative } from 'node:path';
import { deburr, kebabCase } from 'es-toolkit';
import { z } from 'zod';
import type { ConversationId } from '#shared/ipc/ship.ts';
import { type WorktreeOptions, worktreeOptionsSchema, worktreeSchema } from '#shared/ipc/worktrees.ts';
import { type JsonFile, openJsonFile } from '../../../storage/json-file.ts';

const BRANCH_WORDS = 5;

const storedWorktreeSchema = worktreeSchema.extend({
  top: z.string(),
  /** No agent has worked in one that is still `making`. One that is `made` waits for its set-up command. */
  state: z.enum(['making', 'made', 'ready', 'discarded']),
  /** The commit that it began at. */
  base: z.string().optional(),
  /** The tree that was last applied to the project. */
  applied: z.string().optional(),
});
export type StoredWorktree = z.infer<typeof storedWorktreeSchema>;

const fileSchema = z.object({ folders: z.array(worktreeOptionsSchema), worktrees: z.array(storedWorktreeSchema) });

/** The worktrees of all workspaces, and what each folder has set for them. Every change throws if the disk refuses it. */
export interface WorktreeStore extends Pick<JsonFile<z.infer<typeof fileSchema>>, 'getState' | 'subscribe'> {
  get(id: string): StoredWorktree | undefined;
  save(worktree: StoredWorktree): StoredWorktree;
  forget(id: string): void;
  optionsOf(folder: string): WorktreeOptions;
  saveOptions(options: WorktreeOptions): void;
}

export function openWorktreeStore(profile: string): WorktreeStore {
  const { getState, subscribe, update } = openJsonFile(join(profile, 'worktrees.json'), {
    version: 1,
    schema: fileSchema,
    initial: { folders: [], worktrees: [] },
  });
  const allBut = (id: string): StoredWorktree[] => getState().worktrees.filter((each) => each.id !== id);
  return {
    getState,
    subscribe,
    get: (id) => getState().worktrees.find((each) => each.id === id),
    save(worktree) {
      update({ worktrees: [...allBut(worktree.id), worktree] });
      return worktree;
    },
    forget: (id) => update({ worktrees: allBut(id) }),
    optionsOf: (path) =>
      getState().folders.find((each) => each.path === path) ?? { path, isDefault: false, copied: [], setUpCommand: '' },
    saveOptions(options) {
      const others = getState().folders.filter(({ path }) => path !== options.path);
      const isEmpty = !options.isDefault && !options.setUpCommand && options.copied.length === 0;
      update({ folders: isEmpty ? others : [...others, options] });
    },
  };
}

/** The same conversation always gets the same place, so its agent's session can go on even after a discard. */
export function planWorktree(
  root: string,
  { workspaceId, conversation, title }: ConversationId & { title: string },
  { project, projectTop }: { project: string; projectTop: string },
): StoredWorktree {
  const mark = hash('sha256', JSON.stringify([workspaceId, conversation, project])).slice(0, 8);
  const wordsOf = (text: string): string[] =>
    kebabCase(deburr(text))
      .match(/[a-z\d]{1,20}/g)
      ?.slice(0, BRANCH_WORDS) ?? [];
  const id = [...wordsOf(basename(projectTop)), mark].join('-');
  const top = join(root, id);
  const branch = `worklyn/${[...wordsOf(title), mark].join('-')}`;
  return {
    id,
    workspaceId,
    conversation,
    project,
    top,
    branch,
    folder: join(top, relative(projectTop, project)),
    state: 'making',
  };
}
