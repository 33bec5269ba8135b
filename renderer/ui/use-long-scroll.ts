import { clamp } from 'es-toolkit';
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';

/** Chromium lays out nothing taller than 33 million device pixels, which zoom and dense screens eat into. */
const MAX_ELEMENT_HEIGHT = 4_000_000;

interface LongScroll {
  /** How much of the content is above the view. */
  top: number;
  viewHeight: number;
  /** For the element inside the scroller. */
  elementHeight: number;
  /** Add this to a place in the content to get its place in that element. */
  shift: number;
  /** Scrolls no further than it takes to show this stretch of the content. */
  reveal(from: number, to: number): void;
  onScroll(): void;
}

/** Scrolls content of any height. Past what an element can hold, the scroll bar is a scale model of it. */
export function useLongScroll(scroller: RefObject<HTMLElement | null>, height: number, firstTop: number): LongScroll {
  const [wantedTop, setWantedTop] = useState(firstTop);
  // Events can come faster than renders, so handlers build on this and on the element, not on state.
  const latestTop = useRef(firstTop);
  const [viewHeight, setViewHeight] = useState(window.innerHeight);
  const elementHeight = Math.min(height, MAX_ELEMENT_HEIGHT);
  const isScaled = height > elementHeight;
  const scale = isScaled ? (height - viewHeight) / (elementHeight - viewHeight) : 1;
  const within = (place: number): number => clamp(place, 0, Math.max(0, height - viewHeight));
  const barAt = (place: number): number => (isScaled ? Math.round(place / scale) : place);
  const top = within(wantedTop);

  function setTop(next: number): void {
    latestTop.current = next;
    setWantedTop(next);
  }

  function scrollTo(next: number): void {
    const element = scroller.current as HTMLElement;
    element.scrollTo({ top: barAt(next) });
    setTop(isScaled ? next : element.scrollTop);
  }

  function reveal(from: number, to: number): void {
    const { clientHeight } = scroller.current as HTMLElement;
    setViewHeight(clientHeight);
    scrollTo(clamp(within(latestTop.current), to - clientHeight, from));
  }

  // At the top there is nothing to place, and scrolling would force a layout into the task that rendered the rows.
  const placeBar = useEffectEvent(() => {
    if (latestTop.current > 0) scrollTo(latestTop.current);
  });
  useLayoutEffect(() => placeBar(), [scale]);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => setViewHeight(element.clientHeight));
    observer.observe(element);
    return () => observer.disconnect();
  }, [scroller]);

  // Left to itself, the wheel would move the model, and skip rows.
  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    scrollTo(within(within(latestTop.current) + event.deltaY));
  });
  useEffect(() => {
    if (!isScaled) return;
    const element = scroller.current as HTMLElement;
    element.addEventListener('wheel', onWheel, { passive: false });
    return () => element.removeEventListener('wheel', onWheel);
  }, [scroller, isScaled]);

  function onScroll(): void {
    const { scrollTop } = scroller.current as HTMLElement;
    const isEcho = isScaled && Math.abs(scrollTop - barAt(within(latestTop.current))) < 1;
    if (!isEcho) setTop(scrollTop * scale);
  }

  return { top, viewHeight, elementHeight, shift: barAt(top) - top, reveal, onScroll };
}
