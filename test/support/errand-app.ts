import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findRun } from '#electron/local/worklyn/errands/runs.ts';
import { listDevices, startErrand } from '#shared/worklyn/errand-client.ts';
import { test as base, expect, worklynEnv } from './app.ts';
import { installFakeAgent } from './fake-agent.ts';

export const test = base.extend({
  /** An account on a server behind a fault proxy, and a computer with a fake agent and a folder. */
  account: async ({ machine, server, proxy, launch }, use) => {
    const { transport, userId } = server.account;
    const agent = installFakeAgent(machine.agentPath);
    const folder = join(machine.home, 'work');
    mkdirSync(folder);
    const here = async () => ((await listDevices(transport)) as any).value.find(({ home }) => home === machine.home);
    const open = () => launch({ env: worklynEnv(proxy.url, server.account) });
    await use({
      ...{ proxy, agent, transport, folder, open },
      onServer: (id) => findRun(server.backend, userId, id),
      /** Opens the app, and waits until the server knows its agent. */
      async openReady() {
        const app = await open();
        await expect.poll(async () => (await here())?.agents[0].installed).toBe(true);
        return app;
      },
      async ask(prompt) {
        const started: any = await startErrand(transport, {
          prompt,
          where: 'local',
          device: (await here()).id,
          folder,
        });
        return started.value.id;
      },
    });
  },
});

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const status = (page) => page.getByRole('status', { name: 'Status' });
export const answer = (page) => page.getByRole('region', { name: 'Answer' });
