import type { ReactNode } from 'react';
import { Router } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { ConfirmHost } from '#renderer/ui/confirm.tsx';
import { ToastHost } from '#renderer/ui/toast.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { features } from './features.ts';
import { FeaturesContext } from './features-context.ts';
import { mainState, shownWorkspace } from './main-state.ts';
import { Parts } from './parts.tsx';
import { Shell } from './shell.tsx';
import { WorkspaceContext } from './workspace-context.ts';

export function App(): ReactNode {
  const workspace = mainState(shownWorkspace);
  return (
    <Router hook={useHashLocation}>
      <ErrorBoundary>
        <FeaturesContext value={features}>
          <WorkspaceContext value={workspace}>
            {workspace ? <Shell key={workspace.id} /> : <Parts of={(feature) => feature.Welcome} />}
          </WorkspaceContext>
        </FeaturesContext>
      </ErrorBoundary>
      <ConfirmHost />
      <ToastHost />
    </Router>
  );
}
