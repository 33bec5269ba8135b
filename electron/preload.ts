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
