import type { AgentSummary } from './agent.ts';

/** Offered to the local workspace only. */
export const BUILT_IN_AGENT = {
  id: 'builtin',
  label: 'Built-in agent (no model)',
  installed: true,
} as const satisfies AgentSummary;

/** Each works as it stands in the sample folder. */
export const BUILT_IN_PROMPTS = [
  'Report on this folder',
  'Read README.md',
  'Write hello.txt: Hello from Worklyn Companion',
] as const;
