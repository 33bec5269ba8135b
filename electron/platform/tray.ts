import { app, Menu, type MenuItemConstructorOptions, nativeImage, Tray } from 'electron';
import { throttle } from 'es-toolkit';
import type { TrayItem, TrayMenu, TraySection } from '../services.ts';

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

function iconFor(mood: Mood | 'idle'): Electron.NativeImage {
  const image = nativeImage.createEmpty();
  image.addRepresentation({ scaleFactor: 2, dataURL: icons[`./icons/tray-${mood}.png`] });
  return image;
}

function menuItem({ label, action, checked }: TrayItem): MenuItemConstructorOptions {
  return {
    // A single ampersand would mark a mnemonic and vanish.
    label: label.replaceAll('&', '&&').replace(/\s+/g, ' '),
    type: checked === undefined ? 'normal' : 'checkbox',
    checked,
    enabled: Boolean(action),
    click: () => action?.(),
  };
}

export function createTrayMenu(showWindow: () => void): TrayMenu & { show(): void } {
  const sections = new Map<string, TraySection>();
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
    const template = groups.flatMap((items) => [{ type: 'separator' } as const, ...items.map(menuItem)]).slice(1);
    tray.setImage(iconFor(mood ?? 'idle'));
    tray.setToolTip(mood ? `${app.name}: ${MOODS[mood]}` : app.name);
    tray.setContextMenu(Menu.buildFromTemplate(template));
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
