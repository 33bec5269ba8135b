import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import type { FormChoiceProps } from '#renderer/errands/run-actions.ts';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { call } from '#shared/ipc/client.ts';

/** Shown for a folder that can have worktrees. Until it is touched, the folder's own setting decides. */
export default function WorktreeChoice({ folder, inWorktree, choose }: FormChoiceProps): ReactNode {
  const options = useRead(['worktrees', 'options', folder], () => call('worktrees.options', { folder })).value;
  if (!options && !inWorktree) return null;
  return (
    <Checkbox
      label="In a worktree of its own"
      hint="It works on a new branch, from your last commit and without your uncommitted changes. Your folder stays as it is until you apply the result."
      checked={inWorktree ?? options?.isDefault ?? false}
      onChange={(checked) => choose({ inWorktree: checked })}
    />
  );
}
