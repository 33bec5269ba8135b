import { pick } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { States } from '#shared/ipc/table.ts';
import { createLocalHost, type LocalHost } from '../local/host.ts';
import type { Platform } from '../services.ts';
import type { Registry } from './registry.ts';
import { createTransport } from './transport.ts';
import { worklynEndpoint } from './worklyn-endpoint.ts';

export interface LocalWorkspace {
  host: LocalHost;
  /** Lists the workspace at once, so that its replica shows while the server starts. */
  list(): void;
}

/** Makes the local server a workspace like any other, reached over HTTP by the same client. */
export function createLocalWorkspace(platform: Platform, registry: Registry): LocalWorkspace {
  const host = createLocalHost(platform);
  const { id, userId } = host;
  const shown = createStore<States['localWorkspace']>(() => undefined);

  host.store.subscribe(({ address, hasSample }, before) => {
    shown.setState(address && { url: address.url, tokenFile: address.tokenFile, hasSample }, true);
    if (!address || address === before.address) return;
    registry.update(id, { url: address.url, appId: address.appId });
    registry.reconnect(id);
  });
  platform.ipc.publish('localWorkspace', shown);
  platform.ipc.handle('workspaces.setSample', host.setSample);
  platform.lifecycle.onQuit(host.close);
  platform.control.addStatus(() => {
    const { address, ireneUrl } = host.store.getState();
    return address ? { local: { ...pick(address, ['url', 'tokenFile', 'appId']), ireneUrl } } : {};
  });

  return {
    host,
    list() {
      if (registry.summaryOf(id)) return;
      const { url = '', appId = '' } = host.store.getState().address ?? {};
      registry.add(
        {
          id,
          userId,
          url,
          appId,
          kind: 'local',
          label: 'Local workspace',
          allowPlainHttp: false,
          credential: 'present',
          tokenPlace: 'file',
        },
        (lane) =>
          createTransport(platform.fetchFor(lane), async () => {
            const address = await host.open();
            return worklynEndpoint({ ...address, allowPlainHttp: false }, address.token);
          }),
      );
    },
  };
}
