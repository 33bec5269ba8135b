import { session, shell, type WebContents } from 'electron';
import { RELAY_PREFIX } from '#shared/http/relay.ts';
import { APP_ORIGIN } from './protocol.ts';

const LINK_SCHEMES = ['https:', 'http:', 'mailto:'];

/** Agents and strangers write links, and other schemes can start programs. */
export function openLink(url: string): void {
  const link = URL.parse(url);
  if (link && LINK_SCHEMES.includes(link.protocol)) void shell.openExternal(link.href);
}

/** The page gets no permission, and no network but the relay. */
export function confineSession(): void {
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  defaultSession.setPermissionCheckHandler(() => false);
  defaultSession.webRequest.onBeforeRequest(
    { urls: ['*://*/*', 'ws://*/*', 'wss://*/*', 'file:///*'] },
    (_details, answer) => answer({ cancel: true }),
  );
  // Only macOS has a spell checker of its own; elsewhere Chromium would download dictionaries.
  if (process.platform !== 'darwin') defaultSession.setSpellCheckerLanguages([]);
}

export function confinePage(contents: WebContents): void {
  contents.on('will-frame-navigate', (event) => {
    const allowed = event.isMainFrame
      ? event.url === contents.getURL()
      : event.url.startsWith(APP_ORIGIN + RELAY_PREFIX);
    if (!allowed) event.preventDefault();
  });
  contents.setWindowOpenHandler(({ url }) => {
    openLink(url);
    return { action: 'deny' };
  });
}
