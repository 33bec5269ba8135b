import { z } from 'zod';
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
  isRereading: false,
  jobsLeft: 0,
  setAside: 0,
};

const inWorkspace = z.object({ workspaceId: z.string() });
const inExport = z.object({ exportId: z.string() });

export const replicaMethods = {
  /** A page has begun to run this workspace's replica. */
  'replica.open': method(inWorkspace).returns<{ userId: string }>(),
  'replica.report': method(inWorkspace.extend({ status: replicaStatusSchema })).returns(),
  /** Answers when the lines are written. */
  'replica.exportLines': method(inExport.extend({ lines: z.string() })).returns(),
  'replica.exportEnd': method(inExport.extend({ error: z.string().optional() })).returns(),
};

export type ReplicaEvents = {
  /** A retry is worth it now. */
  'replica.reconnect': { workspaceId: string };
  'replica.export': { workspaceId: string; exportId: string };
};

export type ReplicaStates = Record<never, never>;
