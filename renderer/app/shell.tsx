import { type ReactNode, use, useEffect, useRef } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { ErrorBoundary } from './error-boundary.tsx';
import { FeaturesContext } from './features-context.ts';
import { Parts } from './parts.tsx';
import styles from './shell.module.css';
import { Sidebar } from './sidebar.tsx';

export function Shell(): ReactNode {
  const routes = use(FeaturesContext).flatMap((feature) => feature.routes ?? []);
  const [location] = useLocation();
  const main = useRef<HTMLElement>(null);

  useShortcut('alt+arrowleft', () => history.back());
  useShortcut('alt+arrowright', () => history.forward());
  useShortcut('mod+[', () => history.back());
  useShortcut('mod+]', () => history.forward());
  useEffect(() => {
    // The keyboard follows to the new screen, unless that has already placed it.
    if (location && !document.activeElement?.closest('main, dialog')) main.current?.focus();
  }, [location]);

  return (
    <div className={styles.shell}>
      <Sidebar />
      <main
        ref={main}
        className={styles.main}
        tabIndex={-1}
        onKeyDown={({ target, currentTarget, key }) => {
          if (target !== currentTarget || !['ArrowDown', 'j'].includes(key)) return;
          currentTarget.querySelector<HTMLElement>('[data-index] a')?.focus();
        }}
      >
        <Parts of={(feature) => feature.Banner} />
        <ErrorBoundary resetKey={location}>
          <Switch>
            {routes.map(({ path, component: Screen }) => (
              <Route key={path} path={path}>
                <Screen />
              </Route>
            ))}
            <Redirect to={routes[0]?.path ?? '/'} replace />
          </Switch>
        </ErrorBoundary>
      </main>
      <Parts of={(feature) => feature.Background} />
    </div>
  );
}
