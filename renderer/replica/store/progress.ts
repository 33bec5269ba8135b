import { z } from 'zod';

/** A change as the feed told it. `updated` is absent when it said `gone`. */
const landmarkSchema = z.object({ cursor: z.number(), id: z.string(), updated: z.number().optional() });
export type Landmark = z.infer<typeof landmarkSchema>;

const rereadSchema = z.object({
  /** The feed has shown that the server went back in time. */
  isRestored: z.boolean(),
  /** The pending edits that the server had applied by then, and so may have lost. */
  editKeys: z.array(z.string()),
  /** Each of others' atoms that no listing named has been asked for. */
  hasAsked: z.boolean(),
});
export type Reread = z.infer<typeof rereadSchema>;

/** Where the sync stands. It is committed with the atoms. */
export const progressSchema = z.object({
  /** `null` until the first head is taken. */
  cursor: z.number().nullable().default(null),
  /** The head at which the last full read began: the feed has carried every change after it. */
  followedFrom: z.number().default(0),
  /** The head after the last listing. No page has shown a state later than this. */
  listedUntil: z.number().default(0),
  /** A page has been read since that head was taken. */
  hasListedSince: z.boolean().default(false),
  /** An atom created after this server time cannot be a restored one: none such was removed, or missed by the full read. */
  knownUntil: z.number().default(0),
  heardAt: z.number().optional(),
  /** The server's clock less this computer's. */
  clockSkew: z.number().default(0),
  /** `nextSerial` plus `retiredCount` when the search index was last in step, which spares starting it to ask. */
  indexedAt: z.number().default(-1),
  /** The last few changes up to the cursor. Absent in a store of release 0.1.0. */
  landmarks: z.array(landmarkSchema).optional(),
  /** Present from the start of a full read over held atoms until they have been compared with the server's. */
  reread: rereadSchema.optional(),
  /** Fingerprints of the malformed entries. */
  setAside: z.array(z.number()).default(() => []),
});
export type SyncProgress = z.infer<typeof progressSchema>;
