import { ArrowUp, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDraft } from '#renderer/app/use-draft.ts';
import type { NewEdit } from '#renderer/replica/api.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Form, Input, Textarea } from '#renderer/ui/fields.tsx';
import { useReplica } from '../use-replica.ts';
import styles from './edit.module.css';
import { save } from './save.ts';

interface AtomComposerProps {
  label: string;
  /** Tells this draft from all others. */
  draftName: string;
  toEdit(text: string): NewEdit;
  onSend?(): void;
}

interface Composing {
  text: string;
  setText(text: string): void;
  submit(): Promise<void>;
}

/** The field is free for the next text at once, and gets this one back if it could not be saved. */
function useComposer({ draftName, toEdit, onSend }: AtomComposerProps): Composing {
  const replica = useReplica();
  const [text, setText, putBack] = useDraft(draftName);

  async function submit(): Promise<void> {
    const written = text.trim();
    if (!written) return;
    setText('');
    onSend?.();
    if (!(await save(replica, toEdit(written)))) putBack(written);
  }

  return { text, setText, submit };
}

/** One line that makes an atom on Enter. */
export function QuickAdd(props: AtomComposerProps): ReactNode {
  const { text, setText, submit } = useComposer(props);
  return (
    <Form className={styles.quickAdd} onSubmit={submit}>
      <Plus />
      <Input
        bare
        aria-label={props.label}
        placeholder={`${props.label}…`}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </Form>
  );
}

export function AtomComposer(props: AtomComposerProps): ReactNode {
  const { text, setText, submit } = useComposer(props);
  return (
    <Form className={styles.composer} onSubmit={submit}>
      <Textarea
        bare
        submitOn="enter"
        aria-label={props.label}
        placeholder={`${props.label}…`}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <IconButton small type="submit" variant="primary" icon={ArrowUp} label="Send" disabled={!text.trim()} />
    </Form>
  );
}
