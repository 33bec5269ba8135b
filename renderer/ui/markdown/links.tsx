import { ImageOff } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './markdown.module.css';

/** Opens in the browser or the mail program. Any other address is left as plain text. */
export function ExternalLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** Only an image that carries its own bytes is drawn: fetching one would tell its author what was read, and when. */
export function SafeImage({ source, description }: { source: string; description: string }): ReactNode {
  if (/^data:image\//i.test(source)) return <img className={styles.image} src={source} alt={description} />;
  return (
    <ExternalLink href={source}>
      <span className={styles.withheld}>
        <ImageOff size={14} aria-hidden />
        {description || 'Image'} (not loaded)
      </span>
    </ExternalLink>
  );
}
