import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import styles from './sidebar.module.css';

interface SidebarEntry {
  icon: LucideIcon;
  label: string;
  /** A count, a badge or a shortcut. */
  trailing?: ReactNode;
}

function Contents({ icon: Icon, label, trailing }: SidebarEntry): ReactNode {
  return (
    <>
      <Icon />
      <span className={styles.label}>{label}</span>
      {trailing}
    </>
  );
}

/** Marked as current on `href` and on every route below it. */
export function SidebarLink({ href, ...entry }: SidebarEntry & { href: string }): ReactNode {
  const [location] = useLocation();
  const isCurrent = location === href || location.startsWith(`${href}/`);
  return (
    <Link href={href} className={styles.entry} aria-current={isCurrent ? 'page' : undefined}>
      <Contents {...entry} />
    </Link>
  );
}

export function SidebarButton({ onClick, ...entry }: SidebarEntry & { onClick(): void }): ReactNode {
  return (
    <button type="button" className={styles.entry} onClick={onClick}>
      <Contents {...entry} />
    </button>
  );
}
