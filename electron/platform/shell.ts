import { app, clipboard, session, utilityProcess } from 'electron';
import { delay, noop, once } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { createRelay } from '../connections/relay.ts';
import { factsOf } from '../log-facts.ts';
import type { Platform } from '../services.ts';
import { wasOpenedAtLogin } from './autostart.ts';
import { type Commands, createCommands } from './command-line/commands.ts';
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
const UNSAVED_WARNING =
  'Text that you typed could not be saved, and will be lost. Free some disk space, or copy the text, before you quit.';
const UNANSWERED_WARNING = 'The window is not responding, so the last words that you typed may not be saved yet.';
const PAGE_PATIENCE_MS = 1000;
const AFTER_FIRST_STATE_MS = 300;

/** The platform, with the parts that only the launch itself uses. */
export interface Shell extends Platform {
  control: Commands;
  /** Shows the window, and waits until its page needs the rest. */
  openEarly(): Promise<void>;
  /** Answers the page from now on, opens the tray, and opens the window hidden if it is not open. */
  present(): void;
  /** Opens a window that stays hidden and runs the replica alone. */
  openReplicaOnly(): void;
  /** The launch has failed: hides a window that would otherwise look like the running app. */
  withdraw(thrown: unknown): void;
  quitNow(code: number): void;
}

export function createShell(profile: string, launchKind: string): Shell {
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

  // A second launch can come before the window.
  let isAskedToShow = false;
  const askToShow = (): void => {
    isAskedToShow = true;
  };
  app.on('second-instance', askToShow);

  let onPageSaved: (isSaved: boolean) => void = noop;
  ipc.handle('app.readyToQuit', ({ isSaved }) => onPageSaved(isSaved));

  /** Text that is still being typed gets to the outbox before that closes. Gives a warning if it could not. */
  async function letPageSave(): Promise<string | undefined> {
    if (!window.page() || window.page()?.isLoading()) return undefined;
    const saved = new Promise<boolean>((resolve) => {
      onPageSaved = resolve;
    });
    ipc.deliver('app.quitting', undefined);
    const isSaved = await Promise.race([saved, delay(PAGE_SAVE_LIMIT_MS)]);
    session.defaultSession.flushStorageData();
    if (isSaved === undefined) return UNANSWERED_WARNING;
    return isSaved ? undefined : UNSAVED_WARNING;
  }

  const untilPageAsks = (): Promise<void> => Promise.race([ipc.firstAsked, delay(PAGE_PATIENCE_MS)]);

  const openWindow = once((options: { hidden: boolean; query?: string }): void => {
    confineSession();
    serveApp(relay.answer);
    window.open({ query: `?launch=${launchKind}`, ...options, lifecycle });
  });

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
    async openEarly() {
      if (wasOpenedAtLogin()) return;
      openWindow({ hidden: false });
      await untilPageAsks();
    },
    present() {
      log.info('started', { version: about.version, electron: process.versions.electron });
      openWindow({ hidden: !isAskedToShow });
      ipc.startAnswering();
      lifecycle.askBeforeQuit(letPageSave);
      // A signal quits without asking, and typing can go on while the question is shown.
      lifecycle.onQuit(async () => void (await letPageSave()));
      // Making these takes the main thread, which the page needs for its files and its first state.
      void untilPageAsks().then(async () => {
        await delay(AFTER_FIRST_STATE_MS);
        installApplicationMenu(desktop);
        tray.show();
      });
      app.off('second-instance', askToShow).on('second-instance', window.show).on('activate', window.show);
    },
    openReplicaOnly() {
      openWindow({ hidden: true, query: '?replica-only' });
      ipc.startAnswering();
    },
    withdraw(thrown) {
      log.error('not started', factsOf(thrown));
      window.current()?.hide();
    },
    quitNow: lifecycle.quitNow,
  };
}
