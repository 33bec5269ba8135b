import { clsx } from 'clsx';
import type { ComponentProps, ReactNode } from 'react';
import styles from './layout.module.css';

interface PageProps {
  title: ReactNode;
  /** Before the title: breadcrumbs, say. */
  leading?: ReactNode;
  actions?: ReactNode;
  /** The children fill the page and scroll themselves. Otherwise they are a centred, scrolling column. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, leading, actions, fill, children }: PageProps): ReactNode {
  return (
    <div className={styles.page}>
      <header className={styles.header}>
        {leading}
        <h1>{title}</h1>
        {actions}
      </header>
      {fill ? (
        <div className={styles.fill}>{children}</div>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div className={styles.scroller} tabIndex={0}>
          <div className={styles.column}>{children}</div>
        </div>
      )}
    </div>
  );
}

interface SectionProps {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, hint, actions, children }: SectionProps): ReactNode {
  return (
    <section className={styles.section} aria-label={title}>
      <div className={styles.sectionHead}>
        <div>
          <h2>{title}</h2>
          {hint && <Muted>{hint}</Muted>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A bordered box whose children are padded rows, with a line between them. */
export function Card({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(styles.card, className)} {...rest} />;
}

/** Things side by side. A `Grow` among them takes the room that is left. */
export function Row({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(styles.row, className)} {...rest} />;
}

export function Grow({ children }: { children?: ReactNode }): ReactNode {
  return <div className={styles.grow}>{children}</div>;
}

export function Stack({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(styles.stack, className)} {...rest} />;
}

/** The buttons at the end of a form or dialog. */
export function Actions({ children }: { children: ReactNode }): ReactNode {
  return <div className={clsx(styles.row, styles.actions)}>{children}</div>;
}

export function Muted({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(styles.muted, className)} {...rest} />;
}
