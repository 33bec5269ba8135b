import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { Parts } from './parts.tsx';
import styles from './shell.module.css';

export function Sidebar(): ReactNode {
  return (
    <nav className={styles.sidebar} aria-label="Sidebar">
      <div className={styles.sidebarHead}>
        <Parts of={({ sidebar }) => sidebar?.head} />
        <IconButton small repeats icon={ChevronLeft} label="Back" onClick={() => history.back()} />
        <IconButton small repeats icon={ChevronRight} label="Forward" onClick={() => history.forward()} />
      </div>
      <div className={styles.entries}>
        <Parts of={({ sidebar }) => sidebar?.top} />
        <div className={styles.caption}>Agents</div>
        <Parts of={({ sidebar }) => sidebar?.agents} />
        <div className={styles.caption}>Workspace</div>
        <Parts of={({ sidebar }) => sidebar?.workspace} />
      </div>
      <div className={styles.footer}>
        <Parts of={({ sidebar }) => sidebar?.footer} />
      </div>
    </nav>
  );
}
