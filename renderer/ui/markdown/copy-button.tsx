import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import styles from './code-block.module.css';

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }

  const name = copied ? 'Copied' : label;
  return (
    <button type="button" className={styles.copy} aria-label={name} title={name} onClick={copy}>
      {copied ? <Check size={14} /> : <Copy size={14} />}
    </button>
  );
}
