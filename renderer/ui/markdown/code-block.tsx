import { once } from 'es-toolkit';
import { type CSSProperties, memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { CopyButton } from '../copy-button.tsx';
import styles from './code-block.module.css';
import { chunkCode } from './code-chunks.ts';

const loadHighlighter = once(() => import('./highlight.ts'));

/** Plain until it comes near the screen, so that a long listing costs no more than what is read of it. */
const Chunk = memo(function Chunk({ code, language }: { code: string; language?: string }): ReactNode {
  const element = useRef<HTMLSpanElement>(null);
  const [highlighter, setHighlighter] = useState<Awaited<ReturnType<typeof loadHighlighter>>>();

  useEffect(() => {
    if (!language || !element.current) return;
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      void loadHighlighter().then(setHighlighter);
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [language]);

  return (
    <span ref={element} className={styles.chunk} style={{ '--lines': code.split('\n').length - 1 } as CSSProperties}>
      {highlighter && language ? highlighter.highlight(code, language) : code}
    </span>
  );
});

interface CodeBlockProps {
  code: string;
  language?: string;
  /** Shown above the code, in place of the language. */
  label?: string;
  /** Wraps long lines, where nothing may be out of sight. */
  wrap?: boolean;
}

export const CodeBlock = memo(function CodeBlock({
  code,
  language,
  label = language,
  wrap,
}: CodeBlockProps): ReactNode {
  return (
    <div className={styles.block}>
      <div className={styles.header}>
        <span>{label}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <pre className={wrap ? styles.wrapped : undefined} tabIndex={wrap ? undefined : 0}>
        <code>
          {chunkCode(code).map((chunk, index) => (
            <Chunk key={index} code={chunk} language={language} />
          ))}
        </code>
      </pre>
    </div>
  );
});
