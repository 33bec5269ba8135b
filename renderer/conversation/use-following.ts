import { type RefObject, useLayoutEffect, useRef, useState } from 'react';

const BOTTOM_SLACK = 4;

/** Keeps a scroller at its end as it grows, until the reader scrolls up by any amount. Scrolling back down resumes. */
export function useFollowing(
  scroller: RefObject<HTMLElement | null>,
  initially: boolean,
): { isFollowing: boolean; setFollowing(isFollowing: boolean): void } {
  const [isFollowing, setShown] = useState(initially);
  // Read between renders: growth in the very next frame must already leave the view alone.
  const following = useRef(initially);
  const lastTop = useRef(0);

  function setFollowing(value: boolean): void {
    following.current = value;
    setShown(value);
    keepUp();
  }

  function keepUp(): void {
    if (!following.current || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    lastTop.current = scroller.current.scrollTop;
  }

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(keepUp);
    for (const watched of [element, ...element.children]) observer.observe(watched);
    const onScroll = (): void => {
      const { scrollTop, scrollHeight, clientHeight } = element;
      const isAtEnd = scrollHeight - scrollTop - clientHeight <= BOTTOM_SLACK;
      if (scrollTop < lastTop.current && !isAtEnd) setFollowing(false);
      else if (scrollTop > lastTop.current && isAtEnd && !('partial' in element.dataset)) setFollowing(true);
      lastTop.current = element.scrollTop;
    };
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    element.addEventListener('scroll', onScroll, options);
    // A smooth scroll starts too slowly to outrun the text.
    element.addEventListener(
      'wheel',
      ({ deltaY }) => deltaY < 0 && element.scrollTop > 0 && setFollowing(false),
      options,
    );
    // Someone who unfolds a card wants to read it from its top.
    element.addEventListener(
      'click',
      ({ target }) => {
        if ((target as Element).closest('details:not([open]) > summary') && element.scrollTop > 0) setFollowing(false);
      },
      options,
    );
    keepUp();
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);

  return { isFollowing, setFollowing };
}
