import { useEffect, useEffectEvent } from 'react';

const isMac = navigator.platform.startsWith('Mac');

/** What the command key is called here. */
export const MOD = isMac ? '⌘' : 'Ctrl';

const COMPOSITION_KEY_CODE = 229;

/** Keeps keys that belong to an IME from every handler in the app, so that no field has to check for itself. */
export function shieldCompositions(): void {
  window.addEventListener(
    'keydown',
    (event) => {
      if (event.isComposing || event.keyCode === COMPOSITION_KEY_CODE) event.stopImmediatePropagation();
    },
    { capture: true },
  );
}

/** `chord` is like `mod+k`, `alt+arrowleft` or `c`. Undo, and any without `mod`, is ignored in fields, menus and dialogs. */
export function useShortcut(chord: string, action: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const mod = isMac ? event.metaKey : event.ctrlKey;
    const held = [mod && 'mod', event.altKey && 'alt', event.shiftKey && 'shift', event.key.toLowerCase()];
    if (held.filter(Boolean).join('+') !== chord || event.defaultPrevented) return;
    const busy = 'input:not([type=checkbox]), textarea, select, dialog, [role=menu]';
    const isFieldsOwn = !mod || chord === 'mod+z';
    if (isFieldsOwn && event.target instanceof Element && event.target.closest(busy)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
