import { computerSections, conversationNotices, folderSections, formChoices } from '#renderer/errands/run-actions.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';

formChoices.set(
  'worktree',
  onDemand(() => import('./worktree-choice.tsx')),
);
conversationNotices.set(
  'worktree',
  onDemand(() => import('./conversation-notice.tsx')),
);
folderSections.set(
  'worktree',
  onDemand(() => import('./folder-section.tsx')),
);
computerSections.set(
  'worktree',
  onDemand(() => import('./computer-section.tsx')),
);
