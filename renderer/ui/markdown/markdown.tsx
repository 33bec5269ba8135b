import { clsx } from 'clsx';
import { memo, type ReactNode, useRef } from 'react';
import { NO_BLOCKS, readBlocks } from './blocks.ts';
import styles from './markdown.module.css';
import { Blocks, inPieces } from './tokens.tsx';

const BLOCKS_IN_PIECE = 16;

interface MarkdownProps {
  text: string;
  /** Keeps single line breaks, as people expect of a chat message. */
  breaks?: boolean;
  className?: string;
}

/** Safe for anyone's text: HTML stays text and nothing is fetched. As `text` grows, only its tail is drawn again. */
export const Markdown = memo(function Markdown({ text, breaks, className }: MarkdownProps): ReactNode {
  const blocks = useRef(NO_BLOCKS);
  blocks.current = readBlocks(text, blocks.current, breaks);
  return (
    <div className={clsx(styles.markdown, className)}>
      {inPieces(blocks.current.tokens, BLOCKS_IN_PIECE, (tokens, index, className) => (
        <Blocks key={index} tokens={tokens} className={className} />
      ))}
    </div>
  );
});
