import type { ReactNode } from 'react';
import { Link } from 'wouter';
import styles from './list-row.module.css';

export const ROW_HEIGHT = 40;

interface ListRowProps {
  href: string;
  /** An icon, or a control such as a tick box. */
  leading?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  trailing?: ReactNode;
  onOpen?(): void;
}

/** One line that opens something. The link covers the whole row, under any controls in it. */
export function ListRow({ href, leading, title, detail, trailing, onOpen }: ListRowProps): ReactNode {
  return (
    <div className={styles.row}>
      {leading}
      <Link href={href} className={styles.link} onClick={onOpen}>
        <span className={styles.title}>{title}</span>
        {detail && <span className={styles.detail}>{detail}</span>}
      </Link>
      {trailing}
    </div>
  );
}
