import { z } from 'zod';
import { atomSchema } from '../worklyn/atom.ts';
import { method } from './method.ts';

const replicaStatusSchema = z.object({
  /** `live` once nothing is left to read. */
  state: z.enum(['loading', 'live', 'offline']),
  atoms: z.int(),
  cursor: z.int().nullable(),
  /** The account's own atoms have all been read, though the crawl for the others' may go on. */
  hasOwnAtoms: z.boolean(),
  /** The search index has taken them all in. */
  isSearchable: z.boolean(),
  /** Own atoms and shared trees are all here, though own containers may still be asked for others' members. */
  isReady: z.boolean(),
  /** Everything is being read again, and has yet to be compared with what was held. */
  isRereading: z.boolean(),
  /** Listings still to be read. */
  jobsLeft: z.int(),
  /** While offline: when the server was last heard, in ms. Absent if it never was. */
  offlineSince: z.number().optional(),
  /** While offline: why, in words fit to show. */
  problem: z.string().optional(),
  /** Malformed atoms and events. */
  setAside: z.int(),
});
export type ReplicaStatus = z.infer<typeof replicaStatusSchema>;

export const OPENING_STATUS: ReplicaStatus = {
  state: 'loading',
  atoms: 0,
  cursor: null,
  hasOwnAtoms: false,
  isSearchable: false,
  isReady: false,
  isRereading: false,
  jobsLeft: 0,
  setAside: 0,
};

const inWorkspace = z.object({ workspaceId: z.string() });

/** `done` counts the `secrets` too, which are left out. */
const exportProgressSchema = z.object({ done: z.int(), secrets: z.int(), total: z.int() });
export type ExportProgress = z.infer<typeof exportProgressSchema>;

const countsSchema = z.record(z.string(), z.int());
export const firstScreenSchema = z.object({
  route: z.string(),
  /** Of the query that `list` answers. */
  key: z.string(),
  list: z
    .object({
      total: z.int(),
      offset: z.int(),
      atoms: z.array(atomSchema),
      typeCounts: countsSchema,
      statusCounts: countsSchema,
    })
    .optional(),
});
export type FirstScreen = z.infer<typeof firstScreenSchema>;

export const replicaMethods = {
  /** A worker has begun to run this workspace's replica. */
  'replica.open': method(inWorkspace).returns<{ userId: string }>(),
  'replica.report': method(inWorkspace.extend({ status: replicaStatusSchema })).returns(),
  /** Answers when the lines are written. */
  'replica.exportLines': method(
    z.object({ exportId: z.string(), lines: z.string(), progress: exportProgressSchema }),
  ).returns(),
  /** Of the workspace on screen. */
  'replica.firstScreen': method(z.void()).returns<FirstScreen | undefined>(),
  'replica.keepFirstScreen': method(inWorkspace.extend({ screen: firstScreenSchema.optional() })).returns(),
};
