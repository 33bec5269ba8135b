import { type ReactNode, useId, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { NewEdit } from '#renderer/replica/api.ts';
import { Button } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Actions, Grow, Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { setAsidePath } from '#shared/outbox/text-writes.ts';
import type { Clash } from '#shared/text/merge.ts';
import { type Choice, canLocate, settleClashes } from '#shared/text/settle.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { useReplica } from '../use-replica.ts';
import styles from './clash.module.css';
import { KeptText } from './kept-text.tsx';
import type { OpenClash } from './use-clashes.ts';

const SIDES = [
  { side: 'kept', title: 'In the text now' },
  { side: 'other', title: 'The other version' },
] as const;
const CHOICES = { kept: 'Keep the text as it is', other: 'Use the other version', both: 'Keep both' };

interface PassageProps {
  passage: Clash;
  isLocated: boolean;
  choice: Choice;
  onChoose(choice: Choice): void;
}

function Passage({ passage, isLocated, choice, onChoose }: PassageProps): ReactNode {
  const name = useId();
  return (
    <Stack role="group" aria-label="Passage">
      <div className={styles.sides}>
        {SIDES.map(({ side, title }) => (
          <Stack key={side}>
            <Row>
              <Grow>{title}</Grow>
              <CopyButton text={passage[side]} label={`Copy ${title.toLowerCase()}`} />
            </Row>
            <KeptText text={passage[side].trim() ? passage[side] : ' (deleted) '} between={passage} />
          </Stack>
        ))}
      </div>
      <div className={styles.choices} role="radiogroup" aria-label="What to keep">
        {(Object.keys(CHOICES) as Choice[]).map((each) => (
          <label key={each}>
            <input type="radio" name={name} checked={each === choice} onChange={() => onChoose(each)} /> {CHOICES[each]}
          </label>
        ))}
      </div>
      {!isLocated && <Muted>This passage has been edited since, so the other version would be added at the end.</Muted>}
    </Stack>
  );
}

interface ClashDialogProps {
  atom: Atom;
  clash: OpenClash;
  onClose(): void;
}

/** Shows both sides of each clashing passage. Settling writes the chosen sides, and deletes the note. */
export default function ClashDialog({ atom, clash, onClose }: ClashDialogProps): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const replica = useReplica();
  const { field, passages, noteId, noticeId } = clash;
  const [choices, setChoices] = useState<Choice[]>(passages.map(() => 'kept'));
  const base = atom[field] ?? '';

  const settle = useAction(async () => {
    const text = settleClashes(base, passages, choices, field === 'name' ? ' ' : '\n\n');
    const edits: NewEdit[] = [];
    if (text !== base)
      edits.push({ patch: { id: atom.id, type: atom.type, set: { [field]: text } }, base: { [field]: base } });
    if (noteId) {
      edits.push({ patch: { id: atom.id, type: atom.type, unset: [setAsidePath(field)], quiet: true } });
      edits.push({ patch: { id: noteId, type: 'note', set: { deleted: true } } });
    }
    const saved = await replica.edit(edits);
    if (!saved.ok) return saved;
    onClose();
    return noticeId === undefined ? saved : call('outbox.dismissConflict', { workspaceId, id: noticeId });
  });

  return (
    <Dialog wide title={`Two versions of the ${field === 'name' ? 'title' : 'text'}`} onClose={onClose}>
      {settle.failed && <Notice tone="danger">{settle.failed.error}</Notice>}
      {passages.map((passage, index) => (
        <Passage
          key={index}
          passage={passage}
          isLocated={canLocate(base, passage)}
          choice={choices[index] ?? 'kept'}
          onChoose={(choice) => setChoices(choices.with(index, choice))}
        />
      ))}
      <Actions>
        <Button onClick={onClose}>Later</Button>
        <Button variant="primary" onClick={() => settle.run()}>
          Settle
        </Button>
      </Actions>
    </Dialog>
  );
}
