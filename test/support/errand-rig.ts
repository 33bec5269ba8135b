import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { findRun } from '#electron/local/worklyn/errands/runs.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { listDevices, startErrand } from '#shared/worklyn/errand-client.ts';
import { startErrandHost } from './errand-host.ts';
import { installFakeAgent } from './fake-agent.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { scratchFolder } from './scratch-folder.ts';
import { startWorklynServer } from './worklyn-server.ts';

export function unwrap(result) {
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

export const failedBecause = (cause) => ({ status: 'failed', reply: { text: expect.stringContaining(cause) } });

/** A server, a fault proxy, a fake agent and a scratch computer. The asker goes straight to the server. */
export async function createRig(serverOptions = {}) {
  const root = scratchFolder();
  const [home, profile] = ['home', 'profile'].map((name) => join(root, name));
  for (const folder of [home, profile]) mkdirSync(folder);
  const agent = installFakeAgent(join(root, 'agents'));
  const server = await startWorklynServer(serverOptions);
  const proxy = await startFaultProxy(server.url);
  const { account } = server;
  const machine = { home, profile, agentPath: agent.folder };
  const stops = [];
  onTestFinished(async () => {
    proxy.heal();
    proxy.setOffline(false);
    for (const stop of stops) await stop();
    await proxy.close();
    await server.close();
  });

  const folder = (name) => {
    mkdirSync(join(home, name), { recursive: true });
    return join(home, name);
  };
  const devices = async (asker = account) => unwrap(await listDevices(asker.transport));
  const onServer = (id, asker = account) => findRun(server.backend, asker.userId, id);
  const ready = (asker = account) =>
    expect.poll(async () => (await devices(asker))[0]?.agents[0]).toMatchObject({ id: 'claude', installed: true });

  function boot(options = {}, kind = 'server') {
    const host = startErrandHost({ ...machine, ...options });
    stops.push(host.quit);
    host.connect('main', account.via(proxy.url), kind);
    return host;
  }

  return {
    ...{ root, home, profile, agent, server, proxy, account, folder, devices, onServer, ready, boot },
    async start(options = {}, kind = 'server') {
      const host = boot(options, kind);
      await ready();
      await expect.poll(() => host.desktop.status().device.live).toBe(true);
      return host;
    },
    /** The same in a process of its own. Gives a function that ends it with a signal, and has a `call` of its own. */
    spawnHost(options = {}) {
      const headers = { authorization: `Bearer ${account.token}`, 'x-app-id': account.appId };
      const settings = JSON.stringify({ ...machine, ...options, url: proxy.url, headers });
      const child = spawn(process.execPath, ['--no-warnings', join(import.meta.dirname, 'errand-host.ts'), settings], {
        env: { ELECTRON_RUN_AS_NODE: '1', HOME: home, PATH: '/usr/bin:/bin' },
        stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      });
      const exited = once(child, 'exit');
      const end = (signal) => child.kill(signal) && exited;
      stops.push(() => end('SIGTERM'));
      const answers = new Map();
      child.on('message', ({ id, output }: any) => answers.get(id)(output));
      function call(name, input = undefined): Promise<any> {
        const { promise, resolve } = Promise.withResolvers();
        child.send({ id: answers.size, name, input }, () => {});
        answers.set(answers.size, resolve);
        return Promise.race([promise, exited.then(() => undefined)]);
      }
      return Object.assign(end, { call });
    },
    /** Sends an errand as any client of the account would, and gives its id. */
    async ask(prompt, request = {}, asker = account): Promise<string> {
      const [{ id: device }] = await devices(asker);
      const asked = { prompt, where: 'local', agent: 'claude', device, folder: folder('work'), ...request } as const;
      return unwrap(await startErrand(asker.transport, asked)).id;
    },
    /** Starts an errand for this computer as its window would. */
    startHere(host, prompt, more = {}) {
      const device = host.desktop.status().device.id;
      const request = { prompt, where: 'local', agent: 'claude', device, folder: folder('work') };
      return host.call('errands.start', { workspaceId: 'main', request, ...more });
    },
    /** The run as its asker finds it once it is over. */
    async ended(id, asker = account) {
      await expect.poll(() => isOver(onServer(id, asker).status)).toBe(true);
      return onServer(id, asker);
    },
    /** A prompt step that holds the agent until `open` is called. */
    gate(name = 'gate') {
      return { step: `do:wait ${join(root, name)}`, open: () => writeFileSync(join(root, name), '') };
    },
    spawned: (count) => expect.poll(() => agent.runs().length).toBe(count),
    beats: () => proxy.seen('PUT /errand/devices/').map((seen) => ({ ...seen, ...JSON.parse(seen.body) })),
    sendWork: (event) =>
      proxy.writeToStreams(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`, '/errand/work/'),
  };
}
