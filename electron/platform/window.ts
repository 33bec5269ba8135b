import { watchFile } from 'node:fs';
import { join } from 'node:path';
import { BrowserWindow, nativeImage, nativeTheme, type Rectangle, screen, type WebContents } from 'electron';
import { debounce } from 'es-toolkit';
import { z } from 'zod';
import { createBackoff } from '#shared/http/backoff.ts';
import type { Log } from '../services.ts';
import { openJsonFile } from '../storage/json-file.ts';
import { confinePage } from './confinement.ts';
import appIcon from './icons/app.png?inline';
import type { AppLifecycle } from './lifecycle.ts';
import { attachContextMenu } from './menus.ts';
import { APP_ORIGIN, bundlePath } from './protocol.ts';

const STABLE_AFTER_MS = 30_000;

const placeSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }).optional(),
  maximized: z.boolean(),
});

export interface AppWindow {
  /** The window lives until the app quits, hidden or not, since the replica syncs in it. */
  open(options: { hidden: boolean; query?: string; lifecycle: AppLifecycle }): void;
  show(): void;
  current(): BrowserWindow | undefined;
  page(): WebContents | undefined;
}

function isOnScreen(bounds: Rectangle): boolean {
  const { x, y, width, height } = screen.getDisplayMatching(bounds).workArea;
  return bounds.x < x + width && bounds.x + bounds.width > x && bounds.y < y + height && bounds.y + bounds.height > y;
}

function reloadAfterCrashes(contents: WebContents, log: Log): void {
  const backoff = createBackoff({ firstMs: 100, longestMs: STABLE_AFTER_MS });
  let lastCrash = 0;
  contents.on('render-process-gone', async (_event, { reason }) => {
    log.warn('renderer gone', { reason });
    if (performance.now() - lastCrash > 2 * STABLE_AFTER_MS) backoff.reset();
    lastCrash = performance.now();
    await backoff.wait(new AbortController().signal);
    if (!contents.isDestroyed()) contents.reload();
  });
}

export function createAppWindow(profile: string, log: Log): AppWindow {
  const place = openJsonFile(join(profile, 'window.json'), {
    version: 1,
    schema: placeSchema,
    initial: { maximized: false },
  });
  let window: BrowserWindow | undefined;
  const current = (): BrowserWindow | undefined => (window?.isDestroyed() ? undefined : window);

  function show(): void {
    if (window?.isMinimized()) window.restore();
    else if (place.getState().maximized) window?.maximize();
    window?.show();
  }

  function open({ hidden, query = '', lifecycle }: Parameters<AppWindow['open']>[0]): void {
    const { bounds } = place.getState();
    const created = new BrowserWindow({
      ...(bounds && isOnScreen(bounds) ? bounds : { width: 1200, height: 800 }),
      minWidth: 720,
      minHeight: 480,
      show: false,
      paintWhenInitiallyHidden: !hidden,
      autoHideMenuBar: true,
      icon: nativeImage.createFromDataURL(appIcon),
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0f1013' : '#f4f4f6',
      webPreferences: {
        preload: bundlePath('preload', 'preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        spellcheck: process.platform === 'darwin',
      },
    });
    window = created;
    const remember = debounce(() => {
      if (current()) place.update({ bounds: created.getNormalBounds(), maximized: created.isMaximized() });
    }, 300);
    created
      .on('resize', remember)
      .on('move', remember)
      .on('session-end', () => lifecycle.quitNow());
    lifecycle.onQuit(remember.flush);
    created.on('close', (event) => {
      event.preventDefault();
      created.hide();
    });
    confinePage(created.webContents);
    attachContextMenu(created.webContents);
    reloadAfterCrashes(created.webContents, log);
    void created.loadURL(`${APP_ORIGIN}/index.html${query}`);
    if (!hidden) show();
    if (import.meta.env.MODE === 'development') {
      watchFile(bundlePath('renderer', 'index.html'), { interval: 200 }, ({ size }) => size && created.reload());
    }
  }

  const page = (): WebContents | undefined => {
    const contents = current()?.webContents;
    return contents?.isCrashed() ? undefined : contents;
  };
  return { open, show, current, page };
}
