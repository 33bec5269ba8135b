import type { ReactNode } from 'react';
import { Button, LinkButton } from '#renderer/ui/button.tsx';
import { Card, Section } from '#renderer/ui/layout.tsx';
import styles from './home.module.css';

export const ROWS_PER_GROUP = 8;

interface GroupProps {
  title: string;
  /** Each with a key. */
  rows: ReactNode[];
  /** How many there are, where that can be more than `rows`, and the screen that shows them all. */
  all?: { count: number; href: string };
  onClear?(): void;
}

/** One kind of news. It takes no room when there is none. */
export function Group({ title, rows, all, onClear }: GroupProps): ReactNode {
  if (rows.length === 0) return null;
  const shown = all ? rows.slice(0, ROWS_PER_GROUP) : rows;
  const actions = (
    <>
      {onClear && (
        <Button small variant="ghost" onClick={onClear}>
          Mark as seen
        </Button>
      )}
      {all && all.count > shown.length && (
        <LinkButton small variant="ghost" href={all.href}>
          Show all {all.count.toLocaleString()}
        </LinkButton>
      )}
    </>
  );
  return (
    <Section title={title} actions={actions}>
      <Card className={styles.rows}>{shown}</Card>
    </Section>
  );
}
