let stopWatching: (() => void) | undefined;

/** Gives the focus to the main field of the dialog or screen, or else to `place` itself. */
function focusWithin(place: HTMLElement): void {
  const field = place.closest('dialog, main')?.querySelector<HTMLElement>('[data-autofocus]');
  field?.focus({ preventScroll: true });
  if (field === document.activeElement) return;
  if (!place.hasAttribute('tabindex')) {
    place.tabIndex = -1;
    place.addEventListener('blur', () => place.removeAttribute('tabindex'), { once: true });
  }
  place.focus({ preventScroll: true });
}

/** A button is often removed or disabled by its own press, which would leave the keyboard nowhere. */
export function keepFocusNear(button: HTMLButtonElement): void {
  stopWatching?.();
  if (!button.matches(':focus-visible')) return;
  const ancestors: HTMLElement[] = [];
  for (let above = button.parentElement; above; above = above.parentElement) ancestors.push(above);

  const observer = new MutationObserver(() => {
    if (button.isConnected && !button.disabled) return;
    observer.disconnect();
    const place = ancestors.find(({ isConnected }) => isConnected);
    const isLost = document.activeElement === button || document.activeElement === document.body;
    if (isLost && place?.closest('dialog, main, nav')) focusWithin(place);
    else if (isLost) document.querySelector('main')?.focus();
  });
  observer.observe(button, { attributeFilter: ['disabled'] });
  for (const ancestor of ancestors) observer.observe(ancestor, { childList: true });
  stopWatching = () => observer.disconnect();
}

/** Where the focus belongs once a dialog that opens now has closed. A menu's item will be gone, so it is its button. */
export function findOpener(): HTMLElement | null {
  const focused = document.activeElement as HTMLElement | null;
  const triggerId = focused?.closest('[role=menu]')?.getAttribute('aria-labelledby');
  return triggerId ? document.getElementById(triggerId) : focused;
}

/** After a dialog has closed. It moves the focus only if that has no place. */
export function returnFocus(opener: HTMLElement | null): void {
  for (const target of [opener, document.querySelector('main')]) {
    if (document.activeElement === document.body) target?.focus();
  }
  // React hears no event while it closes a dialog, so the button does not know that it has the focus back.
  if (document.activeElement instanceof HTMLButtonElement) keepFocusNear(document.activeElement);
}
