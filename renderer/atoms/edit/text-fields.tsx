import { Pencil } from 'lucide-react';
import { type ComponentProps, type MouseEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { ShownAtom } from '#renderer/replica/api.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Textarea } from '#renderer/ui/fields.tsx';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import type { TextField } from '#shared/outbox/edit.ts';
import { titleOf } from '../model/title.ts';
import { useReplica } from '../use-replica.ts';
import styles from './edit.module.css';
import { leaveText, saveTyping, typeText, useTyping } from './typing.ts';

interface TextBinding {
  text: string;
  type(text: string): void;
  onBlur: ComponentProps<'textarea'>['onBlur'];
}

function useText(atom: ShownAtom, field: TextField, onLeave?: () => void): TextBinding {
  const replica = useReplica();
  const key = `${useWorkspace().id}/${atom.id}/${field}`;
  const typed = useTyping((all) => all[key]?.text);
  const base = atom[field] ?? '';
  useEffect(() => () => leaveText(key), [key]);
  return {
    text: typed ?? base,
    type: (text) => typeText(key, { replica, atom, field, base }, text),
    onBlur({ target }) {
      // When the window loses the focus, the user has not left the field.
      if (document.activeElement === target) return void saveTyping();
      leaveText(key);
      onLeave?.();
    },
  };
}

const focusScreen = (): void => document.querySelector('main')?.focus();

export function TitleField({ atom }: { atom: ShownAtom }): ReactNode {
  const { text, type, onBlur } = useText(atom, 'name');
  const field = useRef<HTMLTextAreaElement>(null);
  useShortcut('r', () => field.current?.select());
  return (
    <Textarea
      bare
      ref={field}
      className={styles.title}
      aria-label="Title"
      placeholder={titleOf({ type: atom.type })}
      value={text}
      onChange={({ target }) => type(target.value.replaceAll('\n', ' '))}
      onBlur={onBlur}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' && event.key !== 'Escape') return;
        event.preventDefault();
        focusScreen();
      }}
    />
  );
}

/** Markdown that turns into its source on a click, or on E. */
export function ContentField({ atom, label }: { atom: ShownAtom; label: string }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const { text, type, onBlur } = useText(atom, 'content', () => setEditing(false));
  const field = useRef<HTMLTextAreaElement>(null);

  function edit(): void {
    flushSync(() => setEditing(true));
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(text.length, text.length);
  }

  function editUnlessUsed({ target }: MouseEvent): void {
    if (!(target as Element).closest('a, button') && getSelection()?.isCollapsed) edit();
  }

  useShortcut('e', edit);

  if (isEditing) {
    return (
      <Textarea
        bare
        ref={field}
        className={styles.source}
        aria-label={label}
        placeholder="Markdown works here"
        value={text}
        onChange={({ target }) => type(target.value)}
        onBlur={onBlur}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === 'Escape' || (key === 'Enter' && (ctrlKey || metaKey))) focusScreen();
        }}
      />
    );
  }
  if (!text.trim()) {
    return (
      <Button variant="ghost" className={styles.invitation} onClick={edit}>
        Add {label.toLowerCase()}…
      </Button>
    );
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: the button inside does the same
    <div className={styles.content} onClick={editUnlessUsed}>
      <Markdown text={text} breaks />
      <IconButton small icon={Pencil} label={`Edit ${label.toLowerCase()}`} onClick={edit} />
    </div>
  );
}
