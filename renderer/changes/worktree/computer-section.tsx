import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Card, Section } from '#renderer/ui/layout.tsx';
import { call } from '#shared/ipc/client.ts';
import { WorktreeRow } from './worktree-bar.tsx';

export default function ComputerSection(): ReactNode {
  const worktrees = useMain('worktrees');
  if (worktrees.length === 0) return null;
  return (
    <Section title="Worktrees" hint="Each stays until you discard it, even when its errand is deleted.">
      <Card>
        {worktrees.map((worktree) => (
          <WorktreeRow key={worktree.id} worktree={worktree}>
            <IconButton
              small
              icon={FolderOpen}
              label="Show the worktree"
              onClick={() => call('worktrees.show', { id: worktree.id })}
            />
          </WorktreeRow>
        ))}
      </Card>
    </Section>
  );
}
