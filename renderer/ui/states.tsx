import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Spinner } from './spinner.tsx';
import styles from './states.module.css';

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

const NOTICE_ICONS = { neutral: Info, accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

/** Fills the place of content that is absent or failed to load. */
export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.empty}>
      <Icon size={28} strokeWidth={1.4} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

/** Fades in late, so that a quick load never flickers. */
export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <div role="status" className={styles.loading}>
      <Spinner />
      {children}
    </div>
  );
}

/** Enter can submit a form whose end, where its error goes, is out of sight. */
function revealInForm(notice: HTMLElement | null): void {
  if (notice?.closest('form')) notice.scrollIntoView({ block: 'nearest' });
}

/** A message in the flow of a page. An error is `tone="danger"`. */
export function Notice({
  tone = 'neutral',
  action,
  children,
}: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div
      ref={tone === 'danger' ? revealInForm : undefined}
      role={tone === 'danger' ? 'alert' : 'status'}
      className={styles.notice}
      data-tone={tone}
    >
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return <kbd className={styles.kbd}>{children}</kbd>;
}
