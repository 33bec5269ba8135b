import { Menu, type MenuItemConstructorOptions, type WebContents } from 'electron';
import type { Desktop } from '../services.ts';

const isMac = process.platform === 'darwin';
const separator: MenuItemConstructorOptions = { type: 'separator' };

export function installApplicationMenu({ showWindow }: Pick<Desktop, 'showWindow'>): void {
  const go = (label: string, route: string, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => showWindow(route),
  });
  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: 'File',
      submenu: [
        go('New Errand', '/errands/new', 'CmdOrCtrl+Shift+E'),
        go('Settings', '/settings', 'CmdOrCtrl+,'),
        separator,
        { role: 'close', label: 'Close to Tray' },
        ...(isMac ? [] : [{ role: 'quit', accelerator: 'Ctrl+Q' } as const]),
      ],
    },
    { role: 'editMenu' },
    {
      label: 'Go',
      submenu: [
        go('Home', '/home', 'CmdOrCtrl+1'),
        go('Inbox', '/inbox', 'CmdOrCtrl+2'),
        go('Today', '/list/today', 'CmdOrCtrl+3'),
        go('Errands', '/errands', 'CmdOrCtrl+4'),
        go('Irene', '/irene', 'CmdOrCtrl+5'),
        go('This Computer', '/computer', 'CmdOrCtrl+6'),
      ],
    },
    {
      label: 'View',
      submenu: [
        { role: 'reload' },
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        separator,
        { role: 'togglefullscreen' },
      ],
    },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

/** Electron has no right-click menu of its own, even for text. */
export function attachContextMenu(contents: WebContents): void {
  contents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (!isEditable && !selectionText) return;
    const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
    Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup();
  });
}
