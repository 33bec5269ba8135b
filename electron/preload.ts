import { contextBridge, ipcRenderer, webFrame, webUtils } from 'electron';
import { type Bridge, CHANNELS } from '#shared/ipc/bridge.ts';

const bridge: Bridge = {
  call: (name, input) => ipcRenderer.invoke(CHANNELS.call, name, input),
  snapshot: () => ipcRenderer.invoke(CHANNELS.snapshot),
  listen(channel, listener) {
    ipcRenderer.on(CHANNELS[channel], (_event, name, payload) => listener(name, payload));
  },
  releaseMemory: () => webFrame.clearCache(),
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('companion', bridge);

// The bridge cannot carry a port, so the page posts it to its own window.
const page = globalThis as unknown as EventTarget;
page.addEventListener('message', (event) => {
  const { source, data, ports } = event as unknown as {
    source: unknown;
    data?: Record<string, unknown>;
    ports: never[];
  };
  if (source === page && data?.channel === CHANNELS.port)
    ipcRenderer.postMessage(CHANNELS.port, data.workspaceId, ports);
});
