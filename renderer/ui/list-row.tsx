import type { KeyboardEvent, ReactNode } from 'react';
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
  onKeyDown?(event: KeyboardEvent): void;
}

/** One line that opens something. The link covers the whole row, under any controls in it. */
export function ListRow({ href, leading, title, detail, trailing, onOpen, onKeyDown }: ListRowProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the link and the controls inside it
    <div className={styles.row} onKeyDown={onKeyDown}>
      {leading}
      <Link href={href} className={styles.link} onClick={onOpen}>
        <span className={styles.title}>{title}</span>
        {detail && <span className={styles.detail}>{detail}</span>}
      </Link>
      {trailing}
    </div>
  );
}
