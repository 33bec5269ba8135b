import { z } from 'zod';
import type { Result } from '../result.ts';
import { method } from './method.ts';

/** Something that git would run outside any confinement. */
export interface GitProgram {
  kind: 'hook' | 'setting' | 'remote';
  name: string;
  /** The hook's file, the setting's value or the remote's folder. */
  detail: string;
}

/** What a step would run. The step is refused unless it repeats the digest of what the user was shown. */
export interface GitPrograms {
  programs: GitProgram[];
  digest: string;
}

/** `path` starts at the top of the repository, and has forward slashes. */
export interface UncommittedFile {
  path: string;
  status: 'added' | 'changed' | 'deleted';
}

export interface CommitPlan extends GitPrograms {
  /** Missing when no branch is checked out. */
  branch?: string;
  files: (UncommittedFile & { isErrands: boolean })[];
  message: string;
}

export interface PushPlan extends GitPrograms {
  branch: string;
  remote: string;
  addresses: string[];
  /** The newest subjects among the commits that the remote is not known to have. */
  commits: string[];
  commitCount: number;
  /** What to suggest, if `gh` is installed and the branch is not the remote's default one. */
  pullRequest?: { title: string; body: string };
}

export const conversationSchema = z.object({ workspaceId: z.string(), conversation: z.string() });
export type ConversationId = z.infer<typeof conversationSchema>;

const consentSchema = z.object({ digest: z.string(), runsHooks: z.boolean() });
export type Consent = z.infer<typeof consentSchema>;

const commitSchema = consentSchema.extend({ paths: z.array(z.string()), message: z.string() });
export type CommitRequest = z.infer<typeof commitSchema>;

const pullRequestSchema = z.object({ title: z.string(), body: z.string(), digest: z.string() });
export type PullRequest = z.infer<typeof pullRequestSchema>;

export const shipMethods = {
  'ship.isRepository': method(conversationSchema).returns<boolean>(),
  'ship.planCommit': method(conversationSchema).returns<Result<CommitPlan>>(),
  /** Gives the short id of the commit. */
  'ship.commit': method(conversationSchema.extend(commitSchema.shape)).returns<Result<string>>(),
  'ship.planPush': method(conversationSchema).returns<Result<PushPlan>>(),
  'ship.push': method(conversationSchema.extend(consentSchema.shape)).returns<Result>(),
  /** Gives its address. */
  'ship.openPullRequest': method(conversationSchema.extend(pullRequestSchema.shape)).returns<Result<string>>(),
};
