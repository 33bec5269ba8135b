import { app, BrowserWindow } from 'electron';
import { createRelay } from '#electron/connections/relay.ts';
import { createTransport } from '#electron/connections/transport.ts';
import { createNetwork, keepNetworkInProcess } from '#electron/platform/network.ts';
import { enterProfile } from '#electron/platform/profile.ts';
import { APP_ORIGIN, registerScheme, serveApp } from '#electron/platform/protocol.ts';

// A bare window on the app's own scheme, relay and network stack.

enterProfile(process.argv[process.argv.indexOf('--profile') + 1]);
registerScheme();
keepNetworkInProcess();
app.whenReady().then(() => {
  const relay = createRelay();
  const { fetchFor } = createNetwork();
  globalThis.addRelay = (id, endpoint) =>
    void relay.add(
      id,
      createTransport(fetchFor('app'), () => endpoint),
    );
  if (process.env.LAB_RELAY) globalThis.addRelay(...JSON.parse(process.env.LAB_RELAY));
  serveApp(relay.answer);
  new BrowserWindow({ width: 1200, height: 800 }).loadURL(`${APP_ORIGIN}/index.html`);
});
