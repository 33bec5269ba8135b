import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { clientFor } from '../data/client.ts';
import styles from './session.module.css';

/** Asks again when `version` changes. It shows nothing when the agent does not say. */
export function ContextMeter({
  session: { agentId, sessionId },
  version,
}: {
  session: SessionRef;
  version: string;
}): ReactNode {
  const { value: context } = useRead(['irene-context', agentId, sessionId, version], () =>
    clientFor(agentId).context(sessionId),
  );
  const { used, limit } = context?.ok ? context.value : {};
  if (used === undefined) return null;
  if (!limit) return <span className={styles.meter}>{used.toLocaleString()} tokens</span>;
  return (
    <span className={styles.meter} title={`${used.toLocaleString()} of ${limit.toLocaleString()} tokens of context`}>
      <meter aria-label="Context used" value={used} max={limit} high={limit * 0.8} />
      {Math.round((used / limit) * 100)}%
    </span>
  );
}
