import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useDraft } from '#renderer/app/use-draft.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Form, Input, Textarea } from '#renderer/ui/fields.tsx';
import { Actions, Grow, Muted } from '#renderer/ui/layout.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { DueDate } from '#shared/worklyn/atom.ts';
import { atomRoute } from '../model/route.ts';
import type { CreatableType } from '../model/types.ts';
import { useReplica } from '../use-replica.ts';
import { useToday } from '../use-today.ts';
import { DueField } from './due-field.tsx';
import { creation } from './patches.ts';
import { save } from './save.ts';

interface CreateDialogProps {
  type: CreatableType;
  isDueToday?: boolean;
  onClose(): void;
}

export default function CreateDialog({ type, isDueToday, onClose }: CreateDialogProps): ReactNode {
  const replica = useReplica();
  const today = useToday();
  const [name, setName] = useDraft(`new/${type}/name`);
  const [content, setContent] = useDraft(`new/${type}/content`);
  const [due, setDue] = useState<DueDate | undefined>(isDueToday ? today : undefined);
  const isBlank = !name.trim() && !content.trim();

  const create = useAction(async () => {
    const set = {
      ...(name.trim() && { name: name.trim() }),
      ...(content.trim() && { content }),
      ...(type === 'task' && { status: 'todo' }),
      ...(due && { 'metadata.dueDate': due }),
    };
    const edit = creation(type, { set });
    if (isBlank || !(await save(replica, edit))) return;
    setName('');
    setContent('');
    onClose();
    navigate(atomRoute(edit.patch.id));
  });

  return (
    <Dialog wide title={`New ${type}`} onClose={onClose}>
      <Form onSubmit={create.run}>
        <Field label={type === 'person' || type === 'project' ? 'Name' : 'Title'}>
          <Input data-autofocus value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <Field label={type === 'note' ? 'Text' : 'Description'}>
          <Textarea
            submitOn="mod-enter"
            placeholder="Markdown works here"
            style={{ minHeight: 96 }}
            value={content}
            onChange={({ target }) => setContent(target.value)}
          />
        </Field>
        <Actions>
          {type === 'task' && (
            <>
              <Muted>Due</Muted>
              <DueField value={due} onChange={setDue} />
            </>
          )}
          <Grow />
          <Button type="submit" variant="primary" disabled={isBlank} busy={create.busy}>
            Create {type}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
