import { FileDiff, GitBranch, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { LinkButton } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Badge } from '#renderer/ui/states.tsx';
import { changesRoute } from '#shared/ipc/changes.ts';
import { conversationOf, type Run } from '#shared/ipc/errands.ts';
import { LineCounts } from './line-counts.tsx';
import { useSummary } from './use-changes.ts';

/** Under a turn that changed something, or that could not be recorded. */
export default function TurnSummary({ run }: { run: Run }): ReactNode {
  const conversation = conversationOf(run);
  const summary = useSummary({ workspaceId: run.workspaceId, conversation, id: run.id });
  if (!summary) return null;
  const { fileCount, lines, movesBranch, hasGaps, isUndone } = summary;
  if (fileCount === 0 && !movesBranch && !hasGaps) return null;
  const href = changesRoute(conversation, run.id);
  return (
    <>
      {fileCount > 0 && (
        <LinkButton small icon={FileDiff} href={href}>
          {plural(fileCount, 'file')} changed <LineCounts lines={lines} />
        </LinkButton>
      )}
      {movesBranch && (
        <LinkButton small icon={GitBranch} href={href}>
          Changed in git
        </LinkButton>
      )}
      {hasGaps && (
        <LinkButton small variant="ghost" icon={TriangleAlert} href={href}>
          Not all was recorded
        </LinkButton>
      )}
      {isUndone && <Badge>Undone</Badge>}
    </>
  );
}
