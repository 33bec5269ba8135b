import type { ReactNode } from 'react';
import type { ShownAtom } from '#renderer/replica/api.ts';
import { Button, LinkButton } from '#renderer/ui/button.tsx';
import { route } from '#shared/http/transport.ts';
import { useStuck } from '../outbox/use-outbox.ts';
import { useReplicaStatus } from '../use-replica.ts';
import styles from './edit.module.css';
import { useWrites } from './save.ts';
import { saveTyping, useTyping } from './typing.ts';

/** Says "Saved" only while nothing that is on screen is still on its way to the disk, or refused. */
export function SaveState({ atom }: { atom: ShownAtom }): ReactNode {
  const isWriting = useWrites(({ underWay }) => underWay > 0);
  const typed = useTyping((all) => {
    const unsaved = Object.values(all).filter(({ text, base }) => text !== base);
    if (unsaved.length === 0) return 'saved';
    return unsaved.some(({ hasFailed }) => hasFailed) ? 'failed' : 'waiting';
  });
  const isOffline = useReplicaStatus(({ state }) => state === 'offline');
  const [stuck] = useStuck(atom.id);

  if (typed === 'failed') {
    return (
      <Button small variant="danger" onClick={saveTyping}>
        Not saved. Try again
      </Button>
    );
  }
  if (stuck) {
    return (
      <LinkButton small variant="danger" href={route`/unsent/${stuck.key}`}>
        Not sent
      </LinkButton>
    );
  }
  const saved = atom.isPending && isOffline ? 'Saved on this computer' : 'Saved';
  return <span className={styles.saveState}>{isWriting || typed === 'waiting' ? 'Saving…' : saved}</span>;
}
