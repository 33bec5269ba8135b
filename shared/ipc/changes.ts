import { z } from 'zod';
import { route } from '../http/transport.ts';
import type { Result } from '../result.ts';
import { method } from './method.ts';

/** The content of a larger file is not kept. */
export const MAX_FILE_BYTES = 20 * 2 ** 20;
export const SNAPSHOT_GIGABYTES = { default: 2, choices: [1, 2, 5, 10, 20] };
/** Stands for the branches and the index wherever paths are listed. No snapshot holds a file of this name. */
export const REPOSITORY = '.git';

/** The screen that shows what one turn changed, or a whole conversation. */
export function changesRoute(conversation: string, runId?: string): string {
  return runId ? route`/changes/${conversation}/${runId}` : route`/changes/${conversation}`;
}

const objectId = z.string().regex(/^[0-9a-f]{40}$/);

/** A file, link or folder at one moment. */
export const entrySchema = z.object({
  /** As `stat` gives it: the kind and the permissions. */
  mode: z.int(),
  size: z.int(),
  /** Names the content, or a link's target. A folder has none, nor has a file whose content was not kept. */
  oid: objectId.optional(),
});
export type Entry = z.infer<typeof entrySchema>;

export function kindOf({ mode }: Pick<Entry, 'mode'>): 'file' | 'link' | 'folder' | undefined {
  return ({ 8: 'file', 10: 'link', 4: 'folder' } as const)[mode >> 12];
}

/** `path` starts at the errand's folder, and has forward slashes. A missing side did not exist. */
export const changeSchema = z.object({
  path: z.string(),
  before: entrySchema.optional(),
  after: entrySchema.optional(),
});
export type Change = z.infer<typeof changeSchema>;

export const changedFileSchema = changeSchema.extend({
  /** Set for a rename. `before` is then that file. */
  oldPath: z.string().optional(),
  /** Missing where lines cannot be counted. */
  lines: z.object({ added: z.int(), removed: z.int() }).optional(),
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

export function statusOf({ before, after, oldPath }: ChangedFile): 'added' | 'deleted' | 'renamed' | 'changed' {
  if (oldPath) return 'renamed';
  if (!before) return 'added';
  return after ? 'changed' : 'deleted';
}

export function countLines(files: ChangedFile[]): NonNullable<ChangedFile['lines']> {
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, { lines }) => total + (lines?.[key] ?? 0), 0);
  return { added: sum('added'), removed: sum('removed') };
}

/** Something in the folder that an undo cannot put back. */
export const uncoveredSchema = z.object({
  path: z.string(),
  reason: z.enum(['ignored', 'large', 'notKept', 'repository']),
  /** The turn is known to have touched it. A change deep inside an ignored folder is not seen. */
  isTouched: z.boolean(),
});
export type Uncovered = z.infer<typeof uncoveredSchema>;

export type ShownFile = ChangedFile & { isUndone: boolean };

export interface ChangesView {
  folder: string;
  /** The turns of the conversation that have a snapshot, oldest first. */
  runIds: string[];
  files: ShownFile[];
  /** What happened to branches, commits and the index, a sentence each. */
  repositoryNotes: string[];
  /** The touched ones come first, and a long list is cut. */
  uncovered: Uncovered[];
  /** Why some of it was not recorded, or can no longer be shown. */
  problems: string[];
  isRunning: boolean;
  canUndo: boolean;
  /** The latest undo that still holds, of anything in this view. */
  lastUndo?: { id: string; at: number };
}

export interface ChangesSummary {
  fileCount: number;
  lines: ReturnType<typeof countLines>;
  movesBranch: boolean;
  /** Something is known to be missing from the record. */
  hasGaps: boolean;
  isUndone: boolean;
}

export interface Clash {
  path: string;
  /** `edited`: it was changed since, in a way that cannot be merged. `notKept`: what is there now cannot be saved. */
  reason: 'edited' | 'notKept';
}

/** With `clashes`, nothing was done: ask again with a choice for each. */
export type UndoOutcome = { clashes: Clash[] } | { id: string; merged: string[]; failed: string[] };

/** `id` names one turn, by its run, or one undo. Without it, the whole conversation is meant. */
const scopeSchema = z.object({ workspaceId: z.string(), conversation: z.string(), id: z.string().optional() });
export type ChangesScope = z.infer<typeof scopeSchema>;

const undoSchema = scopeSchema.extend({
  /** Without it, every file, and the branches too. */
  paths: z.array(z.string()).optional(),
  /** For each clash, whether to keep what is there now or to replace it. */
  choices: z.array(z.tuple([z.string(), z.enum(['keep', 'replace'])])).optional(),
});
export type UndoRequest = Omit<z.infer<typeof undoSchema>, 'workspaceId'>;

export const changesMethods = {
  /** Nothing, if no turn in the scope could write. */
  'changes.view': method(scopeSchema).returns<ChangesView | undefined>(),
  'changes.summary': method(scopeSchema).returns<ChangesSummary | undefined>(),
  'changes.read': method(scopeSchema.extend({ oids: z.array(objectId).max(2) })).returns<
    Result<Uint8Array<ArrayBuffer>[]>
  >(),
  'changes.undo': method(undoSchema).returns<Result<UndoOutcome>>(),
  /** Opens the file as it is now in a text editor, or else shows it in the file manager. */
  'changes.open': method(scopeSchema.extend({ path: z.string() })).returns<Result>(),
  /** The marks of the files that the user has seen in this conversation. */
  'changes.seen': method(scopeSchema).returns<string[]>(),
  'changes.markSeen': method(scopeSchema.extend({ mark: z.string(), isSeen: z.boolean() })).returns(),
  'changes.space': method(z.void()).returns<{ gigabytes: number; usedBytes: number }>(),
  'changes.setSpace': method(z.object({ gigabytes: z.literal(SNAPSHOT_GIGABYTES.choices) })).returns(),
};

export type ChangesEvents = {
  'changes.changed': { conversation: string };
};
