import type { ReactNode } from 'react';
import styles from './outbox.module.css';

const SHOWN_CHARACTERS = 5000;

/** The start of a text. Copying it always takes the whole. */
export function KeptText({ text }: { text: string }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <blockquote className={styles.text} tabIndex={0}>
      {text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text}
    </blockquote>
  );
}
