import { ArrowDown } from 'lucide-react';
import {
  type ReactNode,
  type Ref,
  type RefObject,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { type ShownRow, TranscriptRow } from './row.tsx';
import type { RowActions } from './row-actions.ts';
import styles from './transcript.module.css';
import { useFollowing } from './use-following.ts';

const PAGE = 16;
const MOST_WHILE_FOLLOWING = 6 * PAGE;

interface TranscriptProps {
  rows: readonly ShownRow[];
  /** Keep its identity, or every row is drawn again. */
  actions: RowActions;
  /** A turn is under way. */
  isRunning: boolean;
  /** The turn waits for nobody, which a line after the last row says. */
  isWorking?: boolean;
  /** The row to open at, in place of the end. */
  target?: number;
  /** The row that holds the latest answer, which a screen reader can then jump to. */
  answer?: number;
  /** Given while `rows` lacks its beginning, and called as the reader nears that. All of it is then to be added at once. */
  onEarlier?(): void;
  ref?: Ref<{ showLatest(): void }>;
}

/** Draws the rows around the end or the target, and more as the reader nears either edge. */
export function Transcript(props: TranscriptProps): ReactNode {
  const { rows, actions, isRunning, isWorking, target, answer, onEarlier, ref } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const latest = { start: Math.max(0, rows.length - PAGE), end: Infinity };
  const [range, setRange] = useState(
    target === undefined ? latest : { start: Math.max(0, target - PAGE), end: target + PAGE },
  );
  const { isFollowing, setFollowing } = useFollowing(scroller, target === undefined);
  const { start, end } = range;
  const lastEnd = rows.findLastIndex(({ type }) => type === 'end');
  const lastMessage = rows.findLastIndex(({ type }) => type === 'user');
  const isPartial = end < rows.length;
  // Rows that are added in front move the range with them, and leave the keys of the others alone.
  const [front, setFront] = useState({ isCut: Boolean(onEarlier), length: rows.length, added: 0 });
  if (front.isCut && !onEarlier) {
    const added = rows.length - front.length;
    setFront({ ...front, isCut: false, added });
    setRange({ start: Math.max(0, start + added), end: end + added });
  } else if (front.isCut && front.length !== rows.length) setFront({ ...front, length: rows.length });
  else if (start > latest.start || (isFollowing && rows.length - start > MOST_WHILE_FOLLOWING + PAGE)) setRange(latest);
  else if (!isPartial && end !== Infinity) setRange({ start, end: Infinity });

  function showLatest(): void {
    if (isPartial) setRange(latest);
    setFollowing(true);
  }

  function showEarlier(): void {
    // The browser holds the reader's place as rows are added above, but not at the very top.
    if (scroller.current?.scrollTop === 0) scroller.current.scrollTop = 1;
    if (!isFollowing || rows.length - start < MOST_WHILE_FOLLOWING) setRange({ start: Math.max(0, start - PAGE), end });
  }

  const showTarget = useEffectEvent(() => {
    const element = scroller.current;
    const row = element?.querySelector<HTMLElement>('[data-target]');
    if (!element || !row) return;
    row.scrollIntoView({ block: row.offsetHeight > element.clientHeight ? 'start' : 'center' });
    row.focus({ preventScroll: true });
    if (!isPartial && element.scrollHeight - element.scrollTop - element.clientHeight < 1) setFollowing(true);
  });
  useLayoutEffect(() => showTarget(), []);

  useImperativeHandle(ref, () => ({ showLatest }));

  return (
    <div className={styles.frame}>
      <div
        ref={scroller}
        role="log"
        aria-label="Conversation"
        aria-busy={isRunning}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className={styles.scroller}
        data-following={isFollowing || undefined}
        data-partial={isPartial || undefined}
      >
        <div className={styles.column}>
          {start > 0 && <Edge key={`before ${start}`} scroller={scroller} onNear={showEarlier} />}
          {start === 0 && onEarlier && <Edge scroller={scroller} onNear={onEarlier} />}
          {rows.slice(start, end).map((row, offset) => {
            const index = start + offset;
            const isLast = index === rows.length - 1;
            return (
              <TranscriptRow
                key={index - front.added}
                actions={actions}
                row={row}
                isTarget={index === target}
                isAnswer={index === answer}
                isLast={isLast}
                canResend={!isRunning && index > lastMessage}
                isRunning={isRunning && index > lastEnd}
              />
            );
          })}
          {isPartial ? (
            <Edge key={`after ${end}`} scroller={scroller} onNear={() => setRange({ start, end: end + PAGE })} />
          ) : (
            isWorking && (
              <div className={styles.working}>
                <Spinner /> Working…
              </div>
            )
          )}
        </div>
      </div>
      {!isFollowing && (
        <Button small icon={ArrowDown} className={styles.latest} onClick={showLatest}>
          Jump to latest
        </Button>
      )}
    </div>
  );
}

function Edge({ scroller, onNear }: { scroller: RefObject<HTMLElement | null>; onNear(): void }): ReactNode {
  const edge = useRef<HTMLDivElement>(null);
  const notify = useEffectEvent(onNear);
  useEffect(() => {
    const options = { root: scroller.current, rootMargin: '600px' };
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && notify(),
      options,
    );
    if (edge.current) observer.observe(edge.current);
    return () => observer.disconnect();
  }, [scroller]);
  return <div ref={edge} className={styles.edge} />;
}
