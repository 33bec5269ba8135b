import type { Feature } from '#renderer/app/feature.ts';
import { conversationActions, runActions } from '#renderer/errands/run-actions.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import './worktree/fill-slots.ts';

const TurnSummary = onDemand(() => import('./turn-summary.tsx'));
const ChangesLink = onDemand(() => import('./changes-link.tsx'));

runActions.set('changes', ({ run }) => run.place === 'here' && <TurnSummary run={run} />);
conversationActions.set('changes', ({ run }) => run.place === 'here' && <ChangesLink run={run} />);

export const feature: Feature = {
  routes: [{ path: '/changes/:conversation/:runId?', component: onDemand(() => import('./changes-screen.tsx')) }],
  Settings: onDemand(() => import('./space-section.tsx')),
};
