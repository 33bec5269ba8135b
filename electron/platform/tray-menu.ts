import { Menu } from 'electron';
import type { TrayItem } from '../services.ts';

export type TrayEntry = TrayItem | 'separator';

function typeOf(entry: TrayEntry): 'separator' | 'normal' | 'checkbox' {
  if (entry === 'separator') return entry;
  return entry.checked === undefined ? 'normal' : 'checkbox';
}

/** Electron 41.1 never frees a menu that was not opened, so one is built for each shape and then only relabelled. */
export function createMenuBuilder(): (entries: TrayEntry[]) => Menu {
  const menus = new Map<string, Menu>();

  return (entries) => {
    const types = entries.map(typeOf);
    const menu = menus.get(types.join()) ?? Menu.buildFromTemplate(types.map((type) => ({ type, label: '' })));
    menus.set(types.join(), menu);
    for (const [index, item] of menu.items.entries()) {
      const entry = entries[index];
      if (!entry || entry === 'separator') continue;
      // A single ampersand would mark a mnemonic and vanish.
      item.label = entry.label.replaceAll('&', '&&').replace(/\s+/g, ' ');
      item.checked = entry.checked ?? false;
      item.enabled = Boolean(entry.action);
      item.click = () => entry.action?.();
    }
    return menu;
  };
}
