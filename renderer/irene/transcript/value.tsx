import { isPlainObject } from 'es-toolkit';
import type { ReactNode } from 'react';
import { CodeBlock } from '#renderer/ui/markdown/code-block.tsx';
import { valueText } from '#shared/irene/wording.ts';
import styles from './cards.module.css';

/** Characters that draw nothing, or reorder their neighbours, could make one command read as another. */
export function unmask(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (hidden) => `⟨U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}

/** All of a call's arguments, each under its name, with text as it will be used and nothing out of sight. */
export function Arguments({ args }: { args: unknown }): ReactNode {
  const entries = isPlainObject(args) ? Object.entries(args) : [['arguments', args] as const];
  if (args === undefined || entries.length === 0) return null;
  return (
    <dl className={styles.arguments}>
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{unmask(name)}</dt>
          <dd>{unmask(value === '' ? '""' : valueText(value))}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Value({ label, value }: { label: string; value: unknown }): ReactNode {
  if (value === undefined || value === null) return null;
  return (
    <CodeBlock wrap label={label} code={valueText(value)} language={typeof value === 'string' ? undefined : 'json'} />
  );
}
