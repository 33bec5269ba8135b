import { clsx } from 'clsx';
import { type CSSProperties, memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { CopyButton } from '../copy-button.tsx';
import styles from './code-block.module.css';
import { chunkCode } from './code-chunks.ts';

let highlighter: typeof import('./highlight.ts') | undefined;

interface ChunkProps {
  code: string;
  language: string | undefined;
  /** It is being written now, so it is very likely on screen. */
  isArriving: boolean;
}

/** Plain until it comes on screen, so that a long listing costs no more than what is read of it. */
const Chunk = memo(function Chunk({ code, language, isArriving }: ChunkProps): ReactNode {
  const element = useRef<HTMLSpanElement>(null);
  const [isHighlighted, setHighlighted] = useState(isArriving && highlighter !== undefined);

  useEffect(() => {
    if (isHighlighted || !language || !element.current) return;
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      highlighter ??= await import('./highlight.ts');
      setHighlighted(true);
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [isHighlighted, language]);

  const shown = useMemo(
    () => (isHighlighted && language ? highlighter?.highlight(code, language) : code),
    [isHighlighted, code, language],
  );
  return (
    <span ref={element} className={styles.chunk} style={{ '--lines': code.split('\n').length - 1 } as CSSProperties}>
      {shown}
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
  const chunks = chunkCode(code);
  const [firstCount] = useState(chunks.length);
  const arrivingFrom = Math.max(firstCount, chunks.length - 2);
  return (
    <div className={clsx(styles.block, !label && styles.unlabelled)}>
      <div className={styles.header}>
        <span>{label}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <pre className={wrap ? styles.wrapped : undefined} tabIndex={wrap ? undefined : 0}>
        <code>
          {chunks.map((chunk, index) => (
            <Chunk key={index} code={chunk} language={language} isArriving={index >= arrivingFrom} />
          ))}
        </code>
      </pre>
    </div>
  );
});
