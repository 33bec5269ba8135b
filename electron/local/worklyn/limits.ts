const SECOND = 1000;
const MINUTE = 60 * SECOND;
const DAY = 24 * 60 * MINUTE;
const MIB = 2 ** 20;

export const DEFAULT_LIMITS = {
  // The contract's.
  deviceLiveMs: 30 * SECOND,
  deviceKeptMs: 30 * DAY,
  runKeptMs: 7 * DAY,
  directoryWaitMs: 8 * SECOND,
  listingKeptMs: 15 * SECOND,
  feedKeptMs: 30 * DAY,
  inviteKeptMs: 30 * DAY,
  uploadLinkMs: 15 * MINUTE,
  downloadLinkMs: 5 * MINUTE,
  accountsPerWrite: 90,

  // This server's own, where the contract names no figure.
  streamBeatMs: 10 * SECOND,
  /** A run whose computer sends no heartbeat for this long ends `interrupted`. */
  runSilenceMs: 2 * MINUTE,
  /** Room for a message with ten attachments of 5 MiB, in base64. */
  bodyBytes: 80 * MIB,
  atomBytes: 4 * MIB,
  /** A page ends early past this, which keeps it within what a client reads. */
  pageCharacters: 8 * MIB,
  fileBytes: 4096 * MIB,
};
export type Limits = typeof DEFAULT_LIMITS;
