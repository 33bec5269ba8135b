import { CircleAlert, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { create } from 'zustand';
import { Button, IconButton } from './button.tsx';
import styles from './toast.module.css';

const SHOWN_AT_ONCE = 3;
const LIFETIME_MS = 8000;

interface Toast {
  message: string;
  /** An error stays until it is dismissed. */
  error?: boolean;
  action?: { label: string; run(): void };
}

const useToasts = create<{ toasts: (Toast & { id: string })[] }>(() => ({ toasts: [] }));

function dismiss(id: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each.id !== id) }));
}

export function toast(message: string, options: Omit<Toast, 'message'> = {}): void {
  const added = { ...options, message, id: crypto.randomUUID() };
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((each) => each.message !== message || each.action), added].slice(-SHOWN_AT_ONCE),
  }));
  if (!options.error) setTimeout(() => dismiss(added.id), LIFETIME_MS);
}

export function ToastHost(): ReactNode {
  const { toasts } = useToasts();
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Shown afresh each time, which puts it above any dialog that has opened since.
    host.current?.togglePopover(false);
    host.current?.togglePopover(toasts.length > 0);
  }, [toasts]);
  return (
    <div ref={host} popover="manual" className={styles.host}>
      {toasts.map(({ id, message, error, action }) => (
        <div key={id} role={error ? 'alert' : 'status'} className={styles.toast}>
          {error && <CircleAlert className={styles.error} />}
          <span>{message}</span>
          {action && (
            <Button
              small
              onClick={() => {
                dismiss(id);
                action.run();
              }}
            >
              {action.label}
            </Button>
          )}
          <IconButton small icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
