import { app, nativeImage, Tray } from 'electron';
import { memoize, throttle } from 'es-toolkit';
import type { TrayMenu, TraySection } from '../services.ts';
import { createMenuBuilder, type TrayEntry } from './tray-menu.ts';

const SECTION_ORDER = ['account', 'errands', 'irene', 'capture'] as const;

/** Most pressing first. */
const MOODS = {
  attention: 'needs you',
  offline: 'offline',
  busy: 'working',
  paused: 'paused',
} as const;
type Mood = keyof typeof MOODS;

const icons = import.meta.glob<string>('./icons/tray-*.png', { eager: true, query: '?inline', import: 'default' });

const iconFor = memoize((mood: Mood | 'idle'): Electron.NativeImage => {
  const image = nativeImage.createEmpty();
  image.addRepresentation({ scaleFactor: 2, dataURL: icons[`./icons/tray-${mood}.png`] });
  return image;
});

export function createTrayMenu(showWindow: () => void): TrayMenu & { show(): void } {
  const sections = new Map<string, TraySection>();
  const menuOf = createMenuBuilder();
  let tray: Tray | undefined;

  const draw = throttle(() => {
    if (!tray) return;
    const shown = SECTION_ORDER.flatMap((name) => sections.get(name) ?? []);
    const mood = (Object.keys(MOODS) as Mood[]).find((each) => shown.some((section) => section.mood === each));
    const groups = [
      [{ label: `Open ${app.name}`, action: showWindow }],
      ...shown.map(({ items }) => items),
      [{ label: 'Quit', action: () => app.quit() }],
    ].filter((items) => items.length > 0);
    const entries = groups.flatMap((items): TrayEntry[] => ['separator', ...items]).slice(1);
    tray.setImage(iconFor(mood ?? 'idle'));
    tray.setToolTip(mood ? `${app.name}: ${MOODS[mood]}` : app.name);
    tray.setContextMenu(menuOf(entries));
  }, 100);

  return {
    setSection(name, section) {
      sections.set(name, section);
      draw();
    },
    show() {
      tray = new Tray(iconFor('idle'));
      // On macOS a click opens the menu.
      if (process.platform !== 'darwin') tray.on('click', () => showWindow());
      draw();
    },
  };
}
