import type { ReactNode } from 'react';
import styles from './outbox.module.css';

const SHOWN_CHARACTERS = 5000;

interface KeptTextProps {
  text: string;
  /** What surrounds a passage, which is then marked. */
  between?: { before: string; after: string };
}

/** The start of a text. Copying it always takes the whole. */
export function KeptText({ text, between }: KeptTextProps): ReactNode {
  const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <blockquote className={styles.text} tabIndex={0}>
      {between?.before}
      {between?.before || between?.after ? <mark>{shown}</mark> : shown}
      {between?.after}
    </blockquote>
  );
}
