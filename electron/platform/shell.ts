import { app, clipboard, session, utilityProcess } from 'electron';
import { delay } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { createRelay } from '../connections/relay.ts';
import { type Commands, createCommands } from '../control/commands.ts';
import { factsOf } from '../log-facts.ts';
import type { Platform } from '../services.ts';
import { wasOpenedAtLogin } from './autostart.ts';
import { confineSession } from './confinement.ts';
import { createDesktop } from './desktop.ts';
import { createIpc } from './ipc.ts';
import { keyring } from './keyring.ts';
import { createLifecycle } from './lifecycle.ts';
import { logFile, openLog } from './log.ts';
import { installApplicationMenu } from './menus.ts';
import { createNetwork } from './network.ts';
import { createPower } from './power.ts';
import { startPreferences } from './preferences.ts';
import { bundlePath, serveApp } from './protocol.ts';
import { createTrayMenu } from './tray.ts';
import { createAppWindow } from './window.ts';

const PAGE_SAVE_LIMIT_MS = 3000;
const AFTER_FIRST_STATE_MS = 300;

/** The platform, with the parts that only the launch itself uses. */
export interface Shell extends Platform {
  control: Commands;
  /** Opens the window and the tray. */
  present(options: { hidden: boolean }): void;
  /** Opens a window that stays hidden and runs the replica alone. */
  openReplicaOnly(): void;
  quitNow(code: number): void;
}

export function createShell(profile: string): Shell {
  const log = openLog(profile);
  // Electron's default is a modal dialog, which would stop the heartbeat until someone came to click it.
  process.on('uncaughtException', (thrown) => log.error('uncaught exception', factsOf(thrown)));
  process.on('unhandledRejection', (thrown) => log.error('unhandled rejection', factsOf(thrown)));

  const window = createAppWindow(profile, log);
  const ipc = createIpc(window.page, log);
  const desktop = createDesktop(window, ipc);
  const lifecycle = createLifecycle(desktop.confirm, log);
  const tray = createTrayMenu(window.show);
  const relay = createRelay();
  const control = createCommands();

  startPreferences(profile, ipc);
  const about = { version: app.getVersion(), profile };
  ipc.publish(
    'about',
    createStore(() => about),
  );
  control.addStatus(() => ({ ...about, pid: process.pid }));
  ipc.handle('app.diagnose', control.runChecks);
  ipc.handle('app.showLogs', () => desktop.showInFileManager(logFile(profile)));
  ipc.handle('app.copy', (text) => clipboard.writeText(text));
  ipc.handle('app.quit', () => app.quit());
  log.info('started', { version: about.version, electron: process.versions.electron });

  /** Text that is still being typed gets to the outbox before that closes. */
  async function letPageSave(): Promise<void> {
    if (!window.page() || window.page()?.isLoading()) return;
    const saved = new Promise<void>((resolve) => ipc.handle('app.readyToQuit', () => resolve()));
    ipc.emit('app.quitting', undefined);
    await Promise.race([saved, delay(PAGE_SAVE_LIMIT_MS)]);
    session.defaultSession.flushStorageData();
  }

  function openWindow(options: { hidden: boolean; query?: string }): void {
    confineSession();
    serveApp(relay.answer);
    window.open({ ...options, lifecycle });
  }

  return {
    profile,
    ipc,
    log,
    desktop,
    tray,
    lifecycle,
    control,
    relay,
    keyring,
    power: createPower(),
    ...createNetwork(),
    forkLocalServer: () =>
      utilityProcess.fork(bundlePath('main', 'local.js'), [], {
        serviceName: 'Local workspace',
        stdio: 'ignore',
      }),
    present({ hidden }) {
      openWindow({ hidden: hidden || wasOpenedAtLogin() });
      lifecycle.onQuit(letPageSave);
      // Making these takes the main thread, which the page needs for its files and its first state.
      window.page()?.once('did-stop-loading', async () => {
        await delay(AFTER_FIRST_STATE_MS);
        installApplicationMenu(desktop);
        tray.show();
      });
      app.on('second-instance', window.show).on('activate', window.show);
    },
    openReplicaOnly: () => openWindow({ hidden: true, query: '?replica-only' }),
    quitNow: lifecycle.quitNow,
  };
}
