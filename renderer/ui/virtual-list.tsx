import { clamp, range } from 'es-toolkit';
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { ROW_HEIGHT } from './list-row.tsx';
import { useLongScroll } from './use-long-scroll.ts';
import styles from './virtual-list.module.css';

const SPARE_ROWS = 6;

/** Where the user is in a list. The list keeps it current, and starts from it when it is shown again. */
export interface ListPlace {
  top: number;
  focusedIndex?: number;
}

interface VirtualListProps {
  label: string;
  count: number;
  /** Usually a `ListRow`. */
  renderRow(index: number): ReactNode;
  /** With it, the focus stays on a row that moves. */
  rowKey?(index: number): string | undefined;
  /** The rows that are rendered now: from `start`, up to but not including `end`. */
  onRange?(start: number, end: number): void;
  place?: ListPlace;
}

export function rowsInView(top: number, viewHeight: number): [start: number, end: number] {
  const start = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS);
  return [start, Math.ceil((top + viewHeight) / ROW_HEIGHT) + SPARE_ROWS];
}

function stepOf({ key, ctrlKey, metaKey, altKey }: KeyboardEvent, page: number): number | undefined {
  const steps = {
    ArrowDown: 1,
    j: 1,
    ArrowUp: -1,
    k: -1,
    PageDown: page,
    PageUp: -page,
    End: Infinity,
    Home: -Infinity,
  };
  return ctrlKey || metaKey || altKey ? undefined : steps[key as keyof typeof steps];
}

function indexOf(element: Element | null): number | undefined {
  const row = element?.closest<HTMLElement>('[data-index]');
  return row ? Number(row.dataset.index) : undefined;
}

/** Rows of one height. Arrows, J, K, Page Up, Page Down, Home and End move the focus between their links. */
export function VirtualList({ label, count, renderRow, rowKey, onRange, place: given }: VirtualListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [place] = useState<ListPlace>(given ?? { top: 0 });
  const { top, viewHeight, elementHeight, shift, reveal, onScroll } = useLongScroll(
    scroller,
    count * ROW_HEIGHT,
    place.top,
  );
  const [start, last] = rowsInView(top, viewHeight);
  const end = Math.min(count, last);

  /** The scroller holds the focus for a row that has yet to scroll in or load. */
  function focusRow(index: number): void {
    const link = scroller.current?.querySelector<HTMLElement>(`[data-index="${index}"] a`);
    (link ?? scroller.current)?.focus({ preventScroll: true });
    place.focusedIndex = index;
  }

  useEffect(() => onRange?.(start, end), [onRange, start, end]);
  useLayoutEffect(() => {
    place.top = top;
    if (place.focusedIndex === undefined) return;
    const { activeElement } = document;
    const isAdrift = activeElement === scroller.current || activeElement?.contains(scroller.current);
    if (isAdrift) focusRow(Math.min(place.focusedIndex, count - 1));
    else place.focusedIndex = indexOf(activeElement);
  });

  function moveFocus(event: KeyboardEvent): void {
    const step = stepOf(event, Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT));
    if (!step) return;
    event.preventDefault();
    const next = clamp((place.focusedIndex ?? -1) + step, 0, count - 1);
    reveal(next * ROW_HEIGHT, (next + 1) * ROW_HEIGHT);
    focusRow(next);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only moves the focus between the links inside it
    <div
      ref={scroller}
      className={styles.scroller}
      tabIndex={-1}
      onScroll={onScroll}
      onKeyDown={moveFocus}
      onFocus={({ target }) => {
        place.focusedIndex = indexOf(target) ?? place.focusedIndex;
      }}
    >
      <ul aria-label={label} className={styles.list} style={{ height: elementHeight }}>
        {range(start, end).map((index) => (
          <li
            key={rowKey?.(index) ?? index}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ top: index * ROW_HEIGHT + shift }}
          >
            {renderRow(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
