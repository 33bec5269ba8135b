import { Ban, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { SafeImage } from '#renderer/ui/markdown/links.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { type Denial, detailOf } from '#shared/conversation/events.ts';
import type { ToolRow } from '#shared/conversation/reducer.ts';
import styles from './cards.module.css';
import { Fold } from './fold.tsx';
import type { RowActions } from './row-actions.ts';
import { unmask } from './unmask.ts';
import { Arguments, Diffs, Value } from './value.tsx';

const DENIED = <Badge tone="warning">Denied</Badge>;

function gistOf({ title, input }: ToolRow): string | undefined {
  const anyText = Object.values(input).find((value) => typeof value === 'string');
  return title || detailOf(input) || anyText?.slice(0, 200);
}

function badgeOf({ denied, result }: ToolRow, isRunning: boolean): ReactNode {
  if (denied) return DENIED;
  return result ? result.failed && <Badge tone="danger">Failed</Badge> : !isRunning && <Badge>No result</Badge>;
}

interface ToolCardProps {
  call: ToolRow;
  isRunning: boolean;
  imageUrl: RowActions['imageUrl'];
}

export function ToolCard({ call, isRunning, imageUrl }: ToolCardProps): ReactNode {
  const { name, author, input, preview, result, denied, diffs, images = [] } = call;
  return (
    <div className={styles.card}>
      <Fold
        icon={denied ? <Ban size={14} /> : isRunning && !result ? <Spinner /> : <Wrench size={14} />}
        title={name || 'Tool'}
        detail={[author, gistOf(call)].filter(Boolean).join(' · ')}
        trailing={badgeOf(call, isRunning)}
      >
        <Diffs diffs={diffs} />
        <Arguments input={input} />
        <Value label="View" value={preview} />
        <Value label="Result" value={result?.output} />
      </Fold>
      {images.length > 0 && (
        <div className={styles.images}>
          {images.map((image) =>
            /^(data|https?):/i.test(image) ? (
              <SafeImage key={image} source={image} description={`Image from ${name}`} />
            ) : (
              <img key={image} src={imageUrl?.(image)} alt={image} />
            ),
          )}
        </div>
      )}
    </div>
  );
}

/** A denial that belongs to no call. */
export function DenialCard({ tool, detail }: Denial): ReactNode {
  return (
    <div className={styles.card}>
      <Fold icon={<Ban size={14} />} title={tool} detail={detail} trailing={DENIED}>
        {detail && <code>{unmask(detail)}</code>}
        <p>This was not allowed.</p>
      </Fold>
    </div>
  );
}
