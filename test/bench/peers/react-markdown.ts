import { createElement } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';

/** The usual way to show a streamed reply: all of it again, at most once a frame. It highlights nothing. */
async function streamWithReactMarkdown(reply: string, durationMs: number): Promise<void> {
  const host = document.body.appendChild(document.createElement('div'));
  host.style.cssText = 'position: fixed; inset: 0; width: 760px; overflow: auto; background: Canvas';
  const root = createRoot(host);
  const start = performance.now();
  for (let shown = 0; shown < reply.length; ) {
    await new Promise(requestAnimationFrame);
    shown = Math.ceil((reply.length * (performance.now() - start)) / durationMs);
    flushSync(() => root.render(createElement(Markdown, { remarkPlugins: [remarkGfm] }, reply.slice(0, shown))));
    host.scrollTop = host.scrollHeight;
  }
}

Object.assign(globalThis, { streamWithReactMarkdown });
