import { readFileSync } from 'node:fs';
import { writeFile } from 'atomically';
import { attempt } from 'es-toolkit';
import { z } from 'zod';
import { type AgentSummary, agentSummarySchema } from '#shared/agents/agent.ts';
import { parseJson } from '#shared/parse-json.ts';

// Only a cache: unlike a settings file, one that cannot be read or written costs nothing but a wait for discovery.

const cacheSchema = z.object({ version: z.literal(1), agents: z.array(agentSummarySchema) });

export function readCache(file: string): AgentSummary[] {
  const [, text] = attempt(() => readFileSync(file, 'utf8'));
  return parseJson(text ?? '', cacheSchema)?.agents ?? [];
}

export async function writeCache(file: string, agents: AgentSummary[]): Promise<void> {
  await writeFile(file, JSON.stringify({ version: 1, agents }), { mode: 0o600 }).catch(() => {});
}
