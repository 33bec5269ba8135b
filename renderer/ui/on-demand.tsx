import { once } from 'es-toolkit';
import { type ComponentType, type ReactNode, useEffect, useState } from 'react';

const AFTER_LAUNCH_MS = 2000;

/** Stands in for a dialog that is loading: what is typed meanwhile is meant for it, not for the page's shortcuts. */
export function HeldTyping(): null {
  useEffect(() => {
    let typed = '';
    const hold = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key.length === 1) typed += event.key;
      else if (event.key === 'Backspace') typed = typed.slice(0, -1);
    };
    window.addEventListener('keydown', hold, { capture: true });
    return () => {
      window.removeEventListener('keydown', hold, { capture: true });
      if (typed) document.execCommand('insertText', false, typed);
    };
  }, []);
  return null;
}

/** Like `lazy()`, but shown as soon as it has loaded, where React would hold a Suspense fallback for 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile: ReactNode = null,
): ComponentType<Props> & { preload(): Promise<void> } {
  let Loaded: ComponentType<Props> | undefined;
  const preload = once(async () => {
    Loaded = (await load()).default;
  });

  function OnDemand(props: Props): ReactNode {
    const [, setLoaded] = useState(Loaded !== undefined);
    useEffect(() => void preload().then(() => setLoaded(true)), []);
    return Loaded ? <Loaded {...props} /> : meanwhile;
  }

  return Object.assign(OnDemand, { preload });
}

const unloaded: { preload(): Promise<void> }[] = [];

/** One at a time, each when the page is idle, since together they would stall it. */
const preloadAll = once(async () => {
  for (const component of unloaded) {
    await new Promise((resolve) => requestIdleCallback(resolve));
    await component.preload();
  }
});

/** Loads them at the first sign of a user: launch does not pay for them, and nor does an app that stays in the tray. */
export function preloadOnFirstUse(...components: typeof unloaded): void {
  unloaded.push(...components);
  window.addEventListener('keydown', preloadAll, { once: true });
  setTimeout(() => {
    if (document.hasFocus()) void preloadAll();
    window.addEventListener('pointermove', preloadAll, { once: true });
  }, AFTER_LAUNCH_MS);
}
