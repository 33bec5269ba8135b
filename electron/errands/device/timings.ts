export interface Timings {
  beatMs: number;
  /** For each request of the device, so that a dead socket cannot outlast the server's 30 s of patience. */
  requestMs: number;
  /** A stream with no byte for this long is opened again. */
  idleMs: number;
  backoff: { firstMs: number; longestMs: number };
  /** How long a run waits for the computer to be resumed, or for the user's approval. */
  holdMs: { resume: number; approval: number };
  /** How long a running agent's question waits for its answer. */
  questionMs: number;
  /** How long a run keeps its turn while the server cannot be asked for it. */
  takeMs: number;
  /** Runs here that end sooner than this are never followed on the server. */
  followAfterMs: number;
  /** How long last reports may hold up a quit or a sign-out. */
  farewellMs: number;
}

export const TIMINGS: Timings = {
  beatMs: 10_000,
  requestMs: 8000,
  idleMs: 35_000,
  backoff: { firstMs: 250, longestMs: 10_000 },
  holdMs: { resume: 30_000, approval: 120_000 },
  questionMs: 600_000,
  takeMs: 15_000,
  followAfterMs: 2000,
  farewellMs: 3000,
};
