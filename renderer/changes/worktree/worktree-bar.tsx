import { GitBranch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Actions, Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { ConversationId } from '#shared/ipc/ship.ts';
import type { ApplyOutcome, Worktree } from '#shared/ipc/worktrees.ts';
import styles from './worktree.module.css';

function summaryOf({ fileCount, clashes }: ApplyOutcome): string {
  const applied = `Applied ${plural(fileCount, 'file')} to your folder.`;
  if (clashes.length > 0) return `${applied} Left for you to settle: ${plural(clashes.length, 'file')}.`;
  return fileCount > 0 ? applied : 'Your folder already has all of it.';
}

function ApplyButton({ id }: Worktree): ReactNode {
  const [held, setHeld] = useState<ApplyOutcome>();
  const close = (): void => setHeld(undefined);
  const apply = useAction(async (despiteClashes: boolean) => {
    const outcome = await call('worktrees.apply', { id, despiteClashes });
    if (outcome.ok && !outcome.value.isApplied) return setHeld(outcome.value);
    close();
    toast(outcome.ok ? summaryOf(outcome.value) : outcome.error, { error: !outcome.ok });
  });
  return (
    <>
      <Button small busy={apply.busy} onClick={() => apply.run(false)}>
        Apply to my folder
      </Button>
      {held && (
        <Dialog title="Some changes clash with yours" onClose={close}>
          <Muted>Nothing has been written yet. Without a clash: {plural(held.fileCount, 'file')}.</Muted>
          <ul aria-label="Clashes" className={styles.clashes}>
            {held.clashes.map(({ path, isText }) => (
              <li key={path}>
                <code>{path}</code>
                <Muted>
                  {isText
                    ? 'Gets both versions, between conflict markers.'
                    : 'Cannot be merged. Yours stays, and the errand’s stays in the worktree.'}
                </Muted>
              </li>
            ))}
          </ul>
          <Actions>
            <Button onClick={close}>Cancel</Button>
            <Button variant="primary" busy={apply.busy} onClick={() => apply.run(true)}>
              Apply anyway
            </Button>
          </Actions>
        </Dialog>
      )}
    </>
  );
}

function DiscardDialog({ worktree: { id, branch }, onClose }: { worktree: Worktree; onClose(): void }): ReactNode {
  const [keepsWork, setKeepsWork] = useState(true);
  const discard = useAction(async () => {
    const kept = await call('worktrees.discard', { id, keepsWork });
    if (!kept.ok) return kept;
    toast(
      kept.value ? `The worktree is removed. Its work is on the branch ${kept.value}.` : 'The worktree is removed.',
    );
    return onClose();
  });
  return (
    <Dialog title="Discard this worktree?" onClose={onClose}>
      <Muted>Its folder is removed, with the ignored files in it. Your own folder is not touched.</Muted>
      <Checkbox
        label="Keep work that is nowhere else"
        hint={
          keepsWork ? `It is committed to the branch ${branch}.` : 'Such work is deleted for good, with the branch.'
        }
        checked={keepsWork}
        onChange={setKeepsWork}
      />
      {discard.failed && <Notice tone="danger">{discard.failed.error}</Notice>}
      <Actions>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="danger" busy={discard.busy} onClick={() => discard.run()}>
          Discard worktree
        </Button>
      </Actions>
    </Dialog>
  );
}

export function WorktreeRow({ worktree, children }: { worktree: Worktree; children?: ReactNode }): ReactNode {
  const [isDiscarding, setDiscarding] = useState(false);
  return (
    <Row role="group" aria-label={`Worktree ${worktree.branch}`} className={styles.bar}>
      <GitBranch />
      <Grow>
        {worktree.branch}
        <Muted>A worktree of {worktree.project}</Muted>
      </Grow>
      {children}
      <ApplyButton {...worktree} />
      <Button small onClick={() => setDiscarding(true)}>
        Discard…
      </Button>
      {isDiscarding && <DiscardDialog worktree={worktree} onClose={() => setDiscarding(false)} />}
    </Row>
  );
}

/** Renders nothing for a conversation that has no worktree. */
export function WorktreeBar({ workspaceId, conversation }: ConversationId): ReactNode {
  return useMain('worktrees')
    .filter((each) => each.workspaceId === workspaceId && each.conversation === conversation)
    .map((worktree) => <WorktreeRow key={worktree.id} worktree={worktree} />);
}
