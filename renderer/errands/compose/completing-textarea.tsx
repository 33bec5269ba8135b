import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Textarea } from '#renderer/ui/fields.tsx';
import styles from './compose.module.css';

export interface Completion {
  /** Replaces the word, with its `/` or `@`. Unless it ends in a space, completing goes on from it. */
  text: string;
  label: string;
  detail?: string;
}

export type Complete = (mark: '/' | '@', typed: string) => Promise<Completion[]>;

interface Word {
  mark: '/' | '@';
  typed: string;
  start: number;
  end: number;
}

/** A command counts only at the start of a message. A path with spaces is in quotes. */
function wordAtCaret({ value, selectionStart, selectionEnd: end }: HTMLTextAreaElement): Word | undefined {
  if (selectionStart !== end) return undefined;
  const before = value.slice(0, end);
  if (/^\s*\/[^\s/]*$/.test(before)) {
    const start = before.indexOf('/');
    return { mark: '/', typed: before.slice(start + 1), start, end };
  }
  const [whole, quoted, plain] = /(?<=^|[\s(])@(?:"([^"\n]*)|([^\s"]*))$/.exec(before) ?? [];
  return whole ? { mark: '@', typed: quoted ?? plain ?? '', start: end - whole.length, end } : undefined;
}

const reveal = (option: HTMLElement | null): void => void option?.scrollIntoView({ block: 'nearest' });

type Props = ComponentProps<typeof Textarea> & { complete: Complete | undefined; opens: 'up' | 'down' };

/** Lists commands after `/` and files after `@`. Arrows choose, Enter or Tab takes, and Escape closes the list. */
export function CompletingTextarea({ complete, opens, onChange, ...rest }: Props): ReactNode {
  const id = useId();
  const [word, setWord] = useState<Word>();
  const [chosen, setChosen] = useState(0);
  const { value: found, isCurrent } = useRead(
    ['completions', id, word?.mark, word?.typed],
    async () => word && complete?.(word.mark, word.typed),
  );
  const options = (word && found) || [];

  function take(field: HTMLTextAreaElement, { text }: Completion): void {
    if (!word) return;
    field.setSelectionRange(word.start, word.end);
    // Unlike setting the value, this keeps the field's undo history and places the caret.
    document.execCommand('insertText', false, text);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    const { key, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    const option = options[chosen];
    if (!option || shiftKey || ctrlKey || metaKey || nativeEvent.isComposing) return;
    if (key === 'ArrowDown') setChosen((chosen + 1) % options.length);
    else if (key === 'ArrowUp') setChosen((chosen || options.length) - 1);
    else if (key === 'Escape') setWord(undefined);
    else if (key !== 'Enter' && key !== 'Tab') return;
    // Until then the list is that of an earlier keystroke.
    else if (isCurrent) take(event.currentTarget, option);
    event.preventDefault();
  }

  return (
    <div className={styles.completing}>
      <Textarea
        {...rest}
        aria-autocomplete={complete && 'list'}
        aria-controls={options.length > 0 ? id : undefined}
        aria-activedescendant={options[chosen] && `${id}-${chosen}`}
        onKeyDown={onKeyDown}
        onBlur={() => setWord(undefined)}
        onSelect={({ currentTarget: { selectionEnd } }) =>
          setWord((last) => (last?.end === selectionEnd ? last : undefined))
        }
        onChange={(event) => {
          onChange?.(event);
          setWord(complete && wordAtCaret(event.target));
          setChosen(0);
        }}
      />
      {word?.mark === '/' && !isCurrent && options.length === 0 && (
        <div role="status" className={styles.completions} data-opens={opens}>
          <div>Asking the agent for its commands…</div>
        </div>
      )}
      {options.length > 0 && (
        <div
          id={id}
          role="listbox"
          tabIndex={-1}
          aria-label={word?.mark === '/' ? 'Commands' : 'Files'}
          aria-busy={!isCurrent}
          className={styles.completions}
          data-opens={opens}
          // The keyboard stays in the field.
          onMouseDown={(event) => event.preventDefault()}
        >
          {options.map((option, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the field has the keys
            <div
              key={option.text}
              ref={index === chosen ? reveal : undefined}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === chosen}
              onClick={() => take(document.activeElement as HTMLTextAreaElement, option)}
            >
              <span>{option.label}</span>
              <small>{option.detail}</small>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
