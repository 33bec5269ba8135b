import { memo, type ReactNode } from 'react';
import type { FileDiff } from '#shared/conversation/events.ts';
import styles from './cards.module.css';
import { runsOf } from './diff-runs.ts';
import { unmask } from './unmask.ts';

export default memo(function DiffView({ diff }: { diff: FileDiff }): ReactNode {
  return (
    <figure className={styles.diff}>
      <figcaption>{unmask(diff.path)}</figcaption>
      {runsOf(diff).map(({ sign, lines }, index) => {
        if (sign === 'gap') return <hr key={index} />;
        const Run = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
        return <Run key={index}>{unmask(lines.join('\n'))}</Run>;
      })}
    </figure>
  );
});
