import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openAgentHost } from '#electron/agents/host.ts';
import { serveAgentsTo } from '#electron/local/agent-bridge.ts';
import { createLocalHost } from '#electron/local/host.ts';
import { agentServiceOf } from '#electron/local/irene/agent-service.ts';
import { createIreneClient } from '#shared/irene/client.ts';
import { installFakeAgent, MISSES_DAEMONS } from '../../support/fake-agent.ts';
import { ireneTransport } from '../../support/irene-server.ts';
import { forkLocalProcess } from '../../support/local-process.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { follow, unwrap } from './set-up.ts';

test.skipIf(MISSES_DAEMONS)(
  'sessions and files outlast a kill, and neither a kill nor a quit leaves an agent',
  async () => {
    const home = scratchFolder();
    const fake = installFakeAgent(join(home, 'agents'));
    let child: ReturnType<typeof forkLocalProcess> | undefined;
    const agents = openAgentHost({
      cacheFile: join(home, 'profile/agents.json'),
      env: { HOME: home, COMPANION_AGENT_PATH: fake.folder },
    });
    const host = createLocalHost({
      profile: join(home, 'profile'),
      forkLocalServer() {
        child = forkLocalProcess({ HOME: home });
        return serveAgentsTo(child, agentServiceOf(agents));
      },
      log: { info() {}, warn() {}, error() {} },
    });
    onTestFinished(host.close);
    const connect = () => host.openIrene().then(({ url, token }) => createIreneClient(ireneTransport(url, token)));

    const turn = follow(await connect(), {
      message: 'do:daemon\ndo:say Before\ndo:write a.txt\ndo:hang',
      approve_all: true,
    });
    await turn.next('tool_call_completed');
    const { session_id } = await turn.next('session');
    expect(fake.survivors()).toHaveLength(2);
    child?.kill('SIGKILL');
    await expect.poll(() => fake.survivors()).toEqual([]);

    const client = await connect();
    const { messages } = await unwrap(client.transcript(session_id));
    expect(messages).toMatchObject([
      {},
      { text: 'Before' },
      {},
      {},
      { role: 'cancelled', termination_reason: 'interrupted' },
    ]);
    expect(await unwrap(client.files(session_id))).toMatchObject([{ path: 'a.txt' }]);

    await follow(client, { message: 'do:say Again\ndo:hang', session_id }).next('content');
    expect(fake.runs()[1]?.sessionId).toBe(fake.runs()[0]?.sessionId);
    await host.close();
    expect(fake.survivors()).toEqual([]);
  },
);
