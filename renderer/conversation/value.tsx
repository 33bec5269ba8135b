import { lazy, type ReactNode, Suspense } from 'react';
import { CodeBlock } from '#renderer/ui/markdown/code-block.tsx';
import type { FileDiff } from '#shared/conversation/events.ts';
import { valueText } from '#shared/conversation/wording.ts';
import styles from './cards.module.css';
import { unmask } from './unmask.ts';

const DiffView = lazy(() => import('./diff-view.tsx'));

/** All of a call's arguments, each under its name, with text as it will be used and nothing out of sight. */
export function Arguments({ input = {} }: { input: Record<string, unknown> | undefined }): ReactNode {
  const entries = Object.entries(input);
  if (entries.length === 0) return null;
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

export function Diffs({ diffs }: { diffs: FileDiff[] | undefined }): ReactNode {
  return (
    <Suspense>
      {diffs?.map((diff, index) => (
        <DiffView key={index} diff={diff} />
      ))}
    </Suspense>
  );
}

export function Value({ label, value }: { label: string; value: unknown }): ReactNode {
  if (value === undefined || value === null) return null;
  return (
    <CodeBlock wrap label={label} code={valueText(value)} language={typeof value === 'string' ? undefined : 'json'} />
  );
}
