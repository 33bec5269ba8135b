import { z } from 'zod';
import type { Result } from '../result.ts';
import { method } from './method.ts';
import { conversationSchema } from './ship.ts';

/** What the user has set for the worktrees of one folder. */
export const worktreeOptionsSchema = z.object({
  path: z.string(),
  /** Each new conversation in the folder gets a worktree, unless the form says otherwise. */
  isDefault: z.boolean(),
  /** Paths or patterns, from the folder, of files that git does not track and a worktree needs. */
  copied: z.array(z.string()),
  setUpCommand: z.string(),
});
export type WorktreeOptions = z.infer<typeof worktreeOptionsSchema>;

export const worktreeSchema = conversationSchema.extend({
  /** The name of its top folder. */
  id: z.string(),
  /** The folder that the errand was sent to. It decides the level and the trust. */
  project: z.string(),
  /** The same place in the worktree. The agent works there. */
  folder: z.string(),
  branch: z.string(),
});
export type Worktree = z.infer<typeof worktreeSchema>;

export interface ApplyClash {
  /** From the project. */
  path: string;
  /** Both sides are text, so the file can be given conflict markers. Otherwise the user's is left as it is. */
  isText: boolean;
}

/** With `isApplied` false, nothing was written because of the clashes. */
export interface ApplyOutcome {
  isApplied: boolean;
  /** How many files are changed without a clash. */
  fileCount: number;
  clashes: ApplyClash[];
}

const worktreeId = z.object({ id: z.string() });

export const worktreesMethods = {
  /** Nothing, if the folder cannot have worktrees. */
  'worktrees.options': method(z.object({ folder: z.string() })).returns<WorktreeOptions | undefined>(),
  'worktrees.changeOptions': method(worktreeOptionsSchema.partial().required({ path: true })).returns<Result>(),
  /** Whether this run, which waits for its folder, could start in a worktree instead. */
  'worktrees.canMove': method(z.object({ runId: z.string() })).returns<boolean>(),
  'worktrees.move': method(z.object({ runId: z.string() })).returns<Result>(),
  'worktrees.apply': method(worktreeId.extend({ despiteClashes: z.boolean() })).returns<Result<ApplyOutcome>>(),
  /** Gives the branch, if that was kept. */
  'worktrees.discard': method(worktreeId.extend({ keepsWork: z.boolean() })).returns<Result<string | undefined>>(),
  'worktrees.show': method(worktreeId).returns(),
};

export type WorktreesStates = { worktrees: Worktree[]; worktreeOptions: WorktreeOptions[] };
