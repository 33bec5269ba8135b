// The markup of the screen at quit. It can be painted long before React and the main process are ready to draw it.

const KEY = 'last-picture-v1';
const root = document.getElementById('root') as HTMLElement;
/** A launch with other options may show another account, and another release has other class names. */
const fitsOnly = `${location.search} ${document.querySelector('link[rel=stylesheet]')?.getAttribute('href')}\n`;

/** A scrolled screen is not kept, since the next launch opens at the top. */
export function keepPicture(): void {
  if ([...root.querySelectorAll('main *')].some(({ scrollTop }) => scrollTop > 0)) return;
  const copy = root.querySelector('main')?.parentElement?.cloneNode(true) as HTMLElement;
  copy.inert = true;
  for (const dialog of copy.querySelectorAll('dialog')) dialog.remove();
  for (const box of copy.querySelectorAll('input')) box.defaultChecked = box.checked;
  const options = copy.querySelectorAll('main option');
  for (const [at, { selected }] of root.querySelectorAll<HTMLOptionElement>('main option').entries()) {
    options[at]?.toggleAttribute('selected', selected);
  }
  // The content security policy refuses styles that come as markup.
  for (const element of copy.querySelectorAll<HTMLElement>('[style]')) {
    element.dataset.style = element.getAttribute('style') ?? '';
    element.removeAttribute('style');
  }
  localStorage.setItem(KEY, fitsOnly + copy.outerHTML);
}

/** Says whether there was one. It is shown once, and React's first render replaces it. */
export function showLastPicture(): boolean {
  const stored = localStorage.getItem(KEY);
  localStorage.removeItem(KEY);
  if (!stored?.startsWith(fitsOnly)) return false;
  root.innerHTML = stored.slice(fitsOnly.length);
  for (const element of root.querySelectorAll<HTMLElement>('[data-style]')) {
    element.style.cssText = element.dataset.style ?? '';
  }
  return true;
}
