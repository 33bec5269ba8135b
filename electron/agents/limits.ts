const MINUTE = 60_000;

export interface AgentLimits {
  /** This and `silenceMs` rest while an approval waits, and start afresh after it. */
  turnMs: number;
  silenceMs: number;
  /** How long an agent gets to put its session away, once it is asked to stop or to exit. */
  resultGraceMs: number;
  /** Between SIGTERM and SIGKILL. */
  killGraceMs: number;
  loginShellMs: number;
  /** For an agent to start and list its models and commands. */
  describeMs: number;
  /** How long an agent stays after its turn, in case of a reply, and how many may do so. */
  idleMs: number;
  idleAgents: number;
  /** One line of an agent's output. */
  lineBytes: number;
}

export const AGENT_LIMITS: AgentLimits = {
  turnMs: 240 * MINUTE,
  silenceMs: 20 * MINUTE,
  resultGraceMs: 3000,
  killGraceMs: 3000,
  loginShellMs: MINUTE,
  describeMs: MINUTE,
  idleMs: 5 * MINUTE,
  idleAgents: 2,
  lineBytes: 16 * 2 ** 20,
};
