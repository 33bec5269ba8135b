import { clsx } from 'clsx';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import styles from './fields.module.css';

const FieldContext = createContext<{ id?: string; 'aria-describedby'?: string }>({});

/** Labels the one `Input`, `Textarea` or `Select` inside it. */
export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      <FieldContext value={{ id, 'aria-describedby': hintId }}>{children}</FieldContext>
      {hint && (
        <p id={hintId} className={styles.hint}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** `bare` drops the box, for text that is edited in place. */
export function Input({ className, bare, ...rest }: ComponentProps<'input'> & { bare?: boolean }): ReactNode {
  return <input className={clsx(bare ? styles.bare : styles.control, className)} {...use(FieldContext)} {...rest} />;
}

interface TextareaProps extends ComponentProps<'textarea'> {
  bare?: boolean;
  /** Submits the form around it: on Enter (Shift+Enter breaks the line), or on Ctrl/Cmd+Enter alone. */
  submitOn?: 'enter' | 'mod-enter';
}

/** Grows with its text. */
export function Textarea({ className, bare, submitOn, onKeyDown, ...rest }: TextareaProps): ReactNode {
  return (
    <textarea
      className={clsx(bare ? styles.bare : styles.control, styles.textarea, className)}
      onKeyDown={(event) => {
        onKeyDown?.(event);
        const chord = event.ctrlKey || event.metaKey || (submitOn === 'enter' && !event.shiftKey);
        if (!submitOn || event.key !== 'Enter' || !chord || event.defaultPrevented) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
      {...use(FieldContext)}
      {...rest}
    />
  );
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<'select'>, 'value' | 'onChange'> {
  value: Value;
  options: readonly { value: Value; label: string; disabled?: boolean }[];
  onChange(value: NoInfer<Value>): void;
  small?: boolean;
}

export function Select<Value extends string>({
  options,
  onChange,
  small,
  className,
  ...rest
}: SelectProps<Value>): ReactNode {
  return (
    <select
      className={clsx(styles.control, styles.select, small && styles.small, className)}
      onChange={(event) => onChange(event.target.value as Value)}
      {...use(FieldContext)}
      {...rest}
    >
      {options.map(({ value, label, disabled }) => (
        <option key={value} value={value} disabled={disabled}>
          {label}
        </option>
      ))}
    </select>
  );
}

interface ToggleProps {
  label: ReactNode;
  hint?: ReactNode;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

function Toggle({ label, hint, onChange, kind, ...rest }: ToggleProps & { kind: 'checkbox' | 'switch' }): ReactNode {
  const id = useId();
  return (
    <div className={clsx(styles.toggle, kind === 'switch' && styles.switch)}>
      <input
        id={id}
        type="checkbox"
        role={kind}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      <div>
        <label htmlFor={id}>{label}</label>
        {hint && (
          <p id={`${id}-hint`} className={styles.hint}>
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}

export function Checkbox(props: ToggleProps): ReactNode {
  return <Toggle kind="checkbox" {...props} />;
}

/** A setting that takes effect at once. */
export function Switch(props: ToggleProps): ReactNode {
  return <Toggle kind="switch" {...props} />;
}

/** A column of fields. It never navigates, and the keys that confirm an IME composition never submit it. */
export function Form({
  onSubmit,
  className,
  ...rest
}: Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit(): void }): ReactNode {
  return (
    <form
      className={className ?? styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        // React bubbles through dialogs, and a form inside one must not submit the form behind it.
        event.stopPropagation();
        onSubmit();
      }}
      {...rest}
    />
  );
}
