import { test as base, expect, worklynEnv } from './app.ts';

/** `signIn` launches the app on `server`, through `proxy`. It can be called again after a quit or kill. */
export const test = base.extend({
  signIn: async ({ server, proxy, launch }, use) => {
    await use(async ({ account = server.account, replica = 'live' } = {}) => {
      const app = await launch({ env: worklynEnv(proxy.url, account) });
      await expect.poll(async () => (await app.status()).replica?.state, { timeout: 60_000 }).toBe(replica);
      const workspaceId = (await app.state('workspaces')).shownId;
      return {
        ...app,
        workspaceId,
        queue: (edits) =>
          app.call('outbox.queue', {
            workspaceId,
            edits: edits.map((edit) => ({ key: crypto.randomUUID(), ...edit })),
          }),
        expectUnsent: (count) => expect.poll(async () => (await app.status()).unsent, { timeout: 60_000 }).toBe(count),
      };
    });
  },
});
