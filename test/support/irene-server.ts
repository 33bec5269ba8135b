import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openAgentHost } from '#electron/agents/host.ts';
import type { RunTurn } from '#electron/agents/turn.ts';
import { agentServiceOf } from '#electron/local/irene/agent-service.ts';
import { serveIrene } from '#electron/local/irene/server.ts';
import type { Transport } from '#shared/http/transport.ts';
import { createIreneClient } from '#shared/irene/client.ts';
import { END_USER_HEADER, KEY_HEADER } from '#shared/irene/wire.ts';

export interface IreneServerOptions {
  /** Plays Claude Code: it calls `turn.onEvent` and `turn.ask`, heeds `turn.signal`, and gives an outcome. */
  runTurn?: RunTurn;
  /** Without `runTurn`, the agents in this folder answer, or the built-in agent when it holds none. */
  agentPath?: string;
  /** Keeps the sessions here, across restarts. */
  folder?: string;
  preferredPort?: number;
}

export function ireneTransport(url: string, key: string, endUser?: string): Transport {
  return (path, init) => {
    const headers = new Headers(init?.headers);
    headers.set(KEY_HEADER, key);
    if (endUser) headers.set(END_USER_HEADER, endUser);
    return fetch(url + path, { ...init, headers });
  };
}

/** The local workspace's real Irene server, in this process. */
export async function startIreneServer(options: IreneServerOptions = {}) {
  const { runTurn, agentPath = '', preferredPort } = options;
  const folder = options.folder ?? mkdtempSync(join(tmpdir(), 'companion-irene-'));
  const key = 'test-key';
  const agents = runTurn
    ? { runTurn, chooseAgent: async () => 'claude' }
    : agentServiceOf(
        openAgentHost({
          cacheFile: join(folder, 'agents.json'),
          env: { HOME: folder, COMPANION_AGENT_PATH: agentPath },
        }),
      );
  const { url, port, close } = await serveIrene({ folder, key, agents, preferredPort });
  const transport = ireneTransport(url, key);
  return {
    url,
    port,
    key,
    transport,
    client: createIreneClient(transport),
    /** The variables that connect the app to it. */
    env: { IRENE_URL: url, IRENE_KEY: key },
    folderOf: (sessionId: string) => join(folder, 'sessions', sessionId),
    async close() {
      await close();
      if (!options.folder) rmSync(folder, { recursive: true, force: true });
    },
  };
}
