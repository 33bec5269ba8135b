import { Pencil } from 'lucide-react';
import {
  type ComponentProps,
  type MouseEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { ShownAtom } from '#renderer/replica/api.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Textarea } from '#renderer/ui/fields.tsx';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import type { TextField } from '#shared/outbox/edit.ts';
import { changesBetween, movePosition } from '#shared/text/changes.ts';
import { titleOf } from '../model/title.ts';
import { useReplica } from '../use-replica.ts';
import styles from './edit.module.css';
import { leaveText, receiveAtom, saveTyping, setComposing, typeText, useTyping } from './typing.ts';

interface TextBinding {
  text: string;
  field: RefObject<HTMLTextAreaElement | null>;
  props: ComponentProps<'textarea'>;
}

/** Writes a text that came from elsewhere into the field, and keeps the selection on the same words. */
function showText(field: HTMLTextAreaElement, text: string): void {
  const { value, selectionStart, selectionEnd, selectionDirection } = field;
  if (value === text) return;
  field.value = text;
  if (document.activeElement !== field) return;
  // The field has its own form of line endings.
  const changes = changesBetween(value, field.value);
  field.setSelectionRange(
    movePosition(selectionStart, changes),
    movePosition(selectionEnd, changes),
    selectionDirection,
  );
}

function useText(atom: ShownAtom, name: TextField, onLeave?: () => void): TextBinding {
  const replica = useReplica();
  const { id: workspaceId } = useWorkspace();
  const key = `${workspaceId}/${atom.id}/${name}`;
  const base = atom[name] ?? '';
  const text = useTyping((all) => all[key]?.text) ?? base;
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => () => leaveText(key), [key]);
  useLayoutEffect(() => receiveAtom(key, atom), [key, atom]);
  // React's own `value` would throw the caret to the end.
  useLayoutEffect(() => void (field.current && showText(field.current, text)));
  return {
    text,
    field,
    props: {
      ref: field,
      onChange({ target: { value }, nativeEvent }) {
        const start = { workspaceId, replica, atom, field: name, base };
        typeText(key, start, name === 'name' ? value.replaceAll('\n', ' ') : value);
        setComposing(key, (nativeEvent as InputEvent).isComposing);
      },
      onCompositionEnd: () => setComposing(key, false),
      onBlur({ target }) {
        // When the window loses the focus, the user has not left the field.
        if (document.activeElement === target) return void saveTyping();
        leaveText(key);
        onLeave?.();
      },
    },
  };
}

const focusScreen = (): void => document.querySelector('main')?.focus();

export function TitleField({ atom }: { atom: ShownAtom }): ReactNode {
  const { field, props } = useText(atom, 'name');
  useShortcut('r', () => field.current?.select());
  return (
    <Textarea
      bare
      {...props}
      className={styles.title}
      aria-label="Title"
      placeholder={titleOf({ type: atom.type })}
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
  const { text, field, props } = useText(atom, 'content', () => setEditing(false));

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
        {...props}
        className={styles.source}
        aria-label={label}
        placeholder="Markdown works here"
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
