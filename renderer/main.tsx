import './app/ask-first.ts';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { call, onEvent } from '#shared/ipc/client.ts';
import { messageOf } from '#shared/result.ts';
import { App } from './app/app.tsx';
import { mainStateMirrored } from './app/ask-first.ts';
import { saveBeforeQuit } from './app/before-quit.ts';
import { navigate } from './app/navigation.ts';
import { keepShownReplicaOpen } from './app/shown-replica.ts';
import { loadDrafts } from './app/use-draft.ts';
import { eraseOldFirstScreens, loadFirstScreen } from './atoms/first-screen.ts';
import { shieldCompositions } from './ui/keyboard.ts';
import { toast } from './ui/toast.tsx';

shieldCompositions();
onEvent('app.navigate', async ({ route, workspaceId }) => {
  if (workspaceId) await call('workspaces.show', workspaceId);
  navigate(route);
});
onEvent('app.quitting', saveBeforeQuit);
// Nothing that the user asked for may fail in silence.
window.addEventListener('unhandledrejection', ({ reason }) => {
  if (reason?.name !== 'AbortError') toast(messageOf(reason), { error: true });
});

const [firstRoute] = await Promise.all([loadFirstScreen(), mainStateMirrored, loadDrafts()]);
keepShownReplicaOpen();
if (location.search !== '?replica-only') {
  // Set before the first render, so that no other screen is drawn on the way.
  if (!location.hash) navigate(firstRoute ?? '/home', { replace: true });
  createRoot(document.getElementById('root') as HTMLElement).render(<App />);
  requestIdleCallback(eraseOldFirstScreens);
}
