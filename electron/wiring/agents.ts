import { join } from 'node:path';
import { type Agents, openAgents } from '../agents/agents.ts';
import type { Platform } from '../services.ts';

export function agentsOf({ profile, power }: Platform): Agents {
  return openAgents({ cacheFile: join(profile, 'agents.json'), env: process.env, power });
}
