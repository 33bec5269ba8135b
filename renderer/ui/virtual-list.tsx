import { useVirtualizer } from '@tanstack/react-virtual';
import { clamp } from 'es-toolkit';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { ROW_HEIGHT } from './list-row.tsx';
import styles from './virtual-list.module.css';

interface VirtualListProps {
  label: string;
  count: number;
  /** Usually a `ListRow`. */
  renderRow(index: number): ReactNode;
  /** The rows that are rendered now: from `start`, up to but not including `end`. */
  onRange?(start: number, end: number): void;
}

/** Rows of one height. Arrows, J, K, Page Up, Page Down, Home and End move the focus between their links. */
export function VirtualList({ label, count, renderRow, onRange }: VirtualListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [wanted, setWanted] = useState<number>();
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const rows = virtualizer.getVirtualItems();
  const [start, end] = [rows[0]?.index ?? 0, (rows.at(-1)?.index ?? -1) + 1];

  useEffect(() => onRange?.(start, end), [onRange, start, end]);
  useEffect(() => {
    // The wanted row may take some renders to scroll in and load.
    const link = scroller.current?.querySelector<HTMLElement>(`[data-index="${wanted}"] a`);
    if (!link) return;
    link.focus({ preventScroll: true });
    setWanted(undefined);
  });

  function moveFocus(event: KeyboardEvent): void {
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      End: count,
      Home: -count,
    };
    const step = steps[event.key];
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const focused = (event.target as Element).closest<HTMLElement>('[data-index]')?.dataset.index;
    const next = clamp((wanted ?? Number(focused ?? -1)) + step, 0, count - 1);
    virtualizer.scrollToIndex(next);
    setWanted(next);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only moves the focus between the links inside it
    <div ref={scroller} className={styles.scroller} onKeyDown={moveFocus}>
      <ul aria-label={label} className={styles.list} style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start: top }) => (
          <li key={index} data-index={index} aria-posinset={index + 1} aria-setsize={count} style={{ top }}>
            {renderRow(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
