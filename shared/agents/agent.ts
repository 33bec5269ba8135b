import { z } from 'zod';

/** `id` is what an errand names as its `model`. */
const agentModelSchema = z.object({ id: z.string(), label: z.string(), provider: z.string() });
export type AgentModel = z.infer<typeof agentModelSchema>;

export const agentSummarySchema = z.object({
  id: z.string(),
  label: z.string(),
  installed: z.boolean(),
  /** The command that installs it. */
  install: z.string().optional(),
  /** The command that signs in to it. */
  signIn: z.string().optional(),
  /** Where it was found. */
  path: z.string().optional(),
  version: z.string().optional(),
  /** Only says that a credential exists. Absent when that could not be told. */
  signedIn: z.boolean().optional(),
  /** What this version cannot do on this system, a sentence each. */
  shortcomings: z.array(z.string()).optional(),
  /** Absent until this version has been asked. */
  models: z.array(agentModelSchema).optional(),
  /** The user added it. */
  isCustom: z.boolean().optional(),
});
export type AgentSummary = z.infer<typeof agentSummarySchema>;

export interface AgentsState {
  /** Every CLI, installed or not. The built-in agent is not among them. */
  agents: AgentSummary[];
  /** False while `agents` is still what was found last time. */
  settled: boolean;
}

export const accessLevelSchema = z.enum(['readOnly', 'default', 'network']);
export type AccessLevel = z.infer<typeof accessLevelSchema>;

/** A skill or slash command. A message that starts with `/name` runs it. */
export interface AgentCommand {
  name: string;
  description: string;
}

export interface AgentOffer {
  models: AgentModel[];
  commands: AgentCommand[];
}

/** An agent that speaks ACP, added by the user. */
export const customAgentSchema = z.object({
  id: z.string(),
  label: z.string(),
  /** A path, or a name to look for. */
  command: z.string(),
  args: z.array(z.string()),
});
export type CustomAgent = z.infer<typeof customAgentSchema>;

/** Something that runs unconfined once the user turns it on for a folder. */
export interface Extension {
  kind: 'hook' | 'mcpServer' | 'plugin';
  name: string;
  /** The command or address. */
  runs: string;
  /** The file that declares it. */
  file: string;
}
