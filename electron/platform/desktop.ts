import { join, win32 } from 'node:path';
import { app, dialog, globalShortcut, Notification, shell } from 'electron';
import { escape as escapeMarkup } from 'es-toolkit';
import type { Desktop } from '../services.ts';
import { openLink } from './confinement.ts';
import type { PageIpc } from './ipc.ts';
import type { AppWindow } from './window.ts';

const KEPT_NOTIFICATIONS = 50;

export function createDesktop(window: AppWindow, ipc: PageIpc): Desktop {
  // A notification that is garbage collected loses its click handler.
  let notifications: Notification[] = [];

  function showWindow(route?: string, workspaceId?: string): void {
    window.show();
    if (route) ipc.deliver('app.navigate', { route, workspaceId });
  }

  return {
    showWindow,
    openLink,
    notify({ title, body, route, workspaceId }) {
      // Linux notification servers read the body as markup.
      const notification = new Notification({ title, body: process.platform === 'linux' ? escapeMarkup(body) : body });
      notifications = [notification, ...notifications].slice(0, KEPT_NOTIFICATIONS);
      notification.on('click', () => showWindow(route, workspaceId)).show();
    },
    async confirm({ message, detail, action }) {
      const buttons = ['Cancel', action];
      const { response } = await dialog.showMessageBox({ type: 'question', message, detail, buttons, cancelId: 0 });
      return response === 1;
    },
    async pickFolder() {
      const { filePaths } = await dialog.showOpenDialog({
        defaultPath: app.getPath('home'),
        properties: ['openDirectory', 'createDirectory'],
      });
      return filePaths[0];
    },
    async pickSavePath(suggestedName) {
      // The Windows rules cut at both kinds of slash.
      const name = win32.basename(suggestedName).replace(/^\.+|\p{Cc}/gu, '') || 'file';
      const { canceled, filePath } = await dialog.showSaveDialog({ defaultPath: join(app.getPath('downloads'), name) });
      return canceled ? undefined : filePath;
    },
    showInFileManager: (path) => shell.showItemInFolder(path),
    registerGlobalShortcut: (accelerator, action) => globalShortcut.register(accelerator, action),
  };
}
