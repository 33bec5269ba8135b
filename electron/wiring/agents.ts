import { join } from 'node:path';
import { type AgentHost, openAgentHost } from '../agents/host.ts';
import type { Platform } from '../services.ts';

export function agentsOf({ profile, power }: Platform): AgentHost {
  return openAgentHost({ cacheFile: join(profile, 'agents.json'), env: process.env, power });
}
