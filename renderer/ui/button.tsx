import { clsx } from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'wouter';
import styles from './button.module.css';
import { keepFocusNear } from './focus.ts';
import { Spinner } from './spinner.tsx';

interface Look {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
  small?: boolean;
  icon?: LucideIcon;
}

type ButtonProps = Look &
  ComponentProps<'button'> & {
    /** Shows a spinner and ignores presses, but keeps the keyboard focus. */
    busy?: boolean;
    /** A double click counts twice. Otherwise once, since another button may lie under its second click. */
    repeats?: boolean;
  };

export function Button(props: ButtonProps): ReactNode {
  const {
    variant = 'secondary',
    small,
    icon: Icon,
    busy,
    repeats,
    className,
    children,
    onClick,
    onFocus,
    ...rest
  } = props;
  return (
    <button
      type="button"
      className={clsx(styles.button, styles[variant], small && styles.small, className)}
      aria-disabled={busy || undefined}
      onClick={(event) => (busy || (event.detail > 1 && !repeats) ? event.preventDefault() : onClick?.(event))}
      onFocus={(event) => {
        keepFocusNear(event.currentTarget);
        onFocus?.(event);
      }}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton(props: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  const { label, className, ...rest } = props;
  return (
    <Button variant="ghost" aria-label={label} title={label} className={clsx(styles.square, className)} {...rest} />
  );
}

export function RetryButton({ onClick }: { onClick(): void }): ReactNode {
  return (
    <Button small onClick={onClick}>
      Try again
    </Button>
  );
}

export function LinkButton(props: Look & { href: string; children: ReactNode }): ReactNode {
  const { variant = 'secondary', small, icon: Icon, href, children } = props;
  return (
    <Link href={href} className={clsx(styles.button, styles[variant], small && styles.small)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
