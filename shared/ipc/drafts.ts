import { z } from 'zod';
import type { Result } from '../result.ts';
import { method } from './method.ts';

/** A draft's key is `OWNER:NAME`. The owner is a workspace's id, or `irene` for what is typed to an Irene agent. */
export const draftsMethods = {
  /** Every draft's text, by key. */
  'drafts.all': method(z.undefined()).returns<Record<string, string>>(),
  /** An empty text removes the draft. It fails while the disk refuses drafts, and the text is then tried again. */
  'drafts.set': method(z.object({ key: z.string(), text: z.string() })).returns<Result>(),
  /** Takes over drafts that version 0.1.0 left in Chromium's storage. The value has those not taken over before. */
  'drafts.adopt': method(z.record(z.string(), z.string())).returns<Result<Record<string, string>>>(),
  /** Erases, for every owner, the drafts whose names start with this and a slash. */
  'drafts.eraseUnder': method(z.string().min(1)).returns(),
};

export type DraftsEvents = {
  'drafts.erased': { keys: string[] };
};
