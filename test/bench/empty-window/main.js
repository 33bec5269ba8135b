// The floor for every Electron app: one blank window and a tray icon.
import { app, BrowserWindow, nativeImage, Tray } from 'electron';

app.whenReady().then(() => {
  const window = new BrowserWindow({ width: 1200, height: 800, show: false });
  window.once('ready-to-show', () => {
    console.log('painted');
    window.show();
  });
  window.loadURL('data:text/html,<p>Empty</p>');
  globalThis.tray = new Tray(nativeImage.createEmpty());
});
