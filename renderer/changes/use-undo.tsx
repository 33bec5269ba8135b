import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Actions, Muted, Stack } from '#renderer/ui/layout.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { type ChangesScope, type Clash, REPOSITORY, type UndoRequest } from '#shared/ipc/changes.ts';
import { call } from '#shared/ipc/client.ts';

type Request = Omit<UndoRequest, 'conversation'> & { done: string };
type Choices = NonNullable<UndoRequest['choices']>;

function hintFor({ path, reason }: Clash): string {
  if (path === REPOSITORY) return 'It has moved since. Commits that are taken off it stay reachable.';
  if (reason === 'notKept') return 'It is too large or unreadable to be saved first, so this could not be taken back.';
  return 'It was changed since, and the two changes cannot be merged.';
}

function ClashDialog(props: { clashes: Clash[]; onChosen(choices: Choices): void; onClose(): void }): ReactNode {
  const { clashes, onChosen, onClose } = props;
  const [replaced, setReplaced] = useState<string[]>([]);
  return (
    <Dialog title="Some of this needs your decision" onClose={onClose}>
      <Muted>
        Nothing has been touched yet. Tick what should be put back anyway. What you leave unticked stays as it is now.
      </Muted>
      <Stack>
        {clashes.map((clash) => (
          <Checkbox
            key={clash.path}
            label={clash.path === REPOSITORY ? 'The branch' : clash.path}
            hint={hintFor(clash)}
            checked={replaced.includes(clash.path)}
            onChange={(isOn) =>
              setReplaced(isOn ? [...replaced, clash.path] : replaced.filter((path) => path !== clash.path))
            }
          />
        ))}
      </Stack>
      <Actions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          onClick={() => onChosen(clashes.map(({ path }) => [path, replaced.includes(path) ? 'replace' : 'keep']))}
        >
          Continue
        </Button>
      </Actions>
    </Dialog>
  );
}

export interface Undo {
  /** `done` is what to say afterwards. */
  run(request: Request): void;
  busy: boolean;
  /** The question about clashes, while there is one. */
  dialog: ReactNode;
}

export function useUndo(scope: ChangesScope): Undo {
  const [asked, setAsked] = useState<{ request: Request; clashes: Clash[] }>();
  const { run, busy } = useAction(async (request: Request) => {
    setAsked(undefined);
    const { done, ...chosen } = request;
    const result = await call('changes.undo', { ...scope, ...chosen });
    if (!result.ok) return toast(result.error, { error: true });
    if ('clashes' in result.value) return setAsked({ request, clashes: result.value.clashes });
    const { merged, failed } = result.value;
    const kept = request.choices?.filter(([, choice]) => choice === 'keep').length ?? 0;
    const more = failed.length > 5 ? ` and ${failed.length - 5} more` : '';
    if (failed.length > 0) return toast(`Could not put back ${failed.slice(0, 5).join(', ')}${more}.`, { error: true });
    const notes = [
      kept > 0 ? `Done, but for ${plural(kept, 'item')} that you left.` : done,
      merged.length > 0 && `Later edits were kept in ${plural(merged.length, 'file')}.`,
    ];
    return toast(notes.filter(Boolean).join(' '));
  });
  const dialog = asked && (
    <ClashDialog
      clashes={asked.clashes}
      onClose={() => setAsked(undefined)}
      onChosen={(choices) => run({ ...asked.request, choices: [...(asked.request.choices ?? []), ...choices] })}
    />
  );
  return { run, busy, dialog };
}
