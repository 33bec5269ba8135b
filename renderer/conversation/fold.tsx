import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import styles from './cards.module.css';

interface FoldProps {
  icon: ReactNode;
  title: string;
  detail?: string;
  trailing?: ReactNode;
  children: ReactNode;
}

/** One line that unfolds. What it holds is not drawn until then. */
export function Fold({ icon, title, detail, trailing, children }: FoldProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className={styles.fold} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {icon}
        <span className={styles.title}>{title}</span>
        <span className={styles.detail}>{detail}</span>
        {trailing}
        <ChevronRight size={14} className={styles.chevron} />
      </summary>
      {isOpen && <div className={styles.folded}>{children}</div>}
    </details>
  );
}
