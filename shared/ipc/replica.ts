import { z } from 'zod';

export const replicaStatusSchema = z.object({
  /** `live` once nothing is left to read. */
  state: z.enum(['loading', 'live', 'offline']),
  atoms: z.int(),
  cursor: z.int().nullable(),
  /** The account's own atoms have all been read, though the crawl for the others' may go on. */
  hasOwnAtoms: z.boolean(),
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
  jobsLeft: 0,
  setAside: 0,
};

export const replicaMethods = {};
export type ReplicaEvents = Record<never, never>;
export type ReplicaStates = Record<never, never>;
