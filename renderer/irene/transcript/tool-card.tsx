import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { SafeImage } from '#renderer/ui/markdown/links.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { asPayload } from '#shared/irene/guesses.ts';
import type { CallItem } from '#shared/irene/reducer.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { fileUrl } from '../data/client.ts';
import styles from './cards.module.css';
import { Fold } from './fold.tsx';
import { Arguments, Value } from './value.tsx';

export function ToolCard({
  session,
  item,
  isRunning,
}: {
  session: SessionRef;
  item: CallItem;
  isRunning: boolean;
}): ReactNode {
  const { name, member, args, view, outcome, images } = item;
  const gist = Object.values(asPayload(args))
    .find((value) => typeof value === 'string')
    ?.slice(0, 200);
  return (
    <div className={styles.card}>
      <Fold
        icon={isRunning && !outcome ? <Spinner /> : <Wrench size={14} />}
        title={name || 'Tool'}
        detail={[member, gist].filter(Boolean).join(' · ')}
        trailing={
          outcome ? outcome.failed && <Badge tone="danger">Failed</Badge> : !isRunning && <Badge>No result</Badge>
        }
      >
        <Arguments args={args} />
        <Value label="View" value={view} />
        <Value label="Result" value={outcome?.result} />
      </Fold>
      {images.length > 0 && (
        <div className={styles.images}>
          {images.map((image) =>
            /^(data|https?):/i.test(image) ? (
              <SafeImage key={image} source={image} description={`Image from ${name}`} />
            ) : (
              <img key={image} src={fileUrl(session, image)} alt={image} />
            ),
          )}
        </div>
      )}
    </div>
  );
}
