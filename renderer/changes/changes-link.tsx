import { FileDiff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { LinkButton } from '#renderer/ui/button.tsx';
import { changesRoute } from '#shared/ipc/changes.ts';
import { conversationOf, type Run } from '#shared/ipc/errands.ts';
import { LineCounts } from './line-counts.tsx';
import { useSummary } from './use-changes.ts';

/** In the header of a conversation in which some turn could write. */
export default function ChangesLink({ run }: { run: Run }): ReactNode {
  const conversation = conversationOf(run);
  const summary = useSummary({ workspaceId: run.workspaceId, conversation });
  const hasFiles = Boolean(summary?.fileCount);
  // The diff viewer is large, and is likely to be opened next.
  useEffect(() => {
    if (hasFiles) requestIdleCallback(() => void import('./changes-screen.tsx'));
  }, [hasFiles]);
  return (
    summary && (
      <LinkButton small icon={FileDiff} href={changesRoute(conversation)}>
        Changes {!summary.isUndone && <LineCounts lines={summary.lines} />}
      </LinkButton>
    )
  );
}
