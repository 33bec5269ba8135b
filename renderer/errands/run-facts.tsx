import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useMain } from '#renderer/app/main-state.ts';
import { formatDate } from '#renderer/ui/format.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { route } from '#shared/http/transport.ts';
import type { Run, RunOrigin } from '#shared/ipc/errands.ts';
import { sessionRoute } from '#shared/irene/session-ref.ts';
import styles from './errands.module.css';
import { ACCESS_LABELS, PLACE_LABELS } from './wording.ts';

function OriginLink({ origin }: { origin: RunOrigin }): ReactNode {
  if (origin.kind === 'atom') return <Link href={route`/atom/${origin.atomId}`}>Open the {origin.atomType}</Link>;
  return <Link href={sessionRoute(origin)}>Open the Irene session</Link>;
}

export function RunFacts({ run }: { run: Run }): ReactNode {
  const { agents } = useMain('computer').discovery;
  const { all, shownId } = useMain('workspaces');
  const agent = [...agents, BUILT_IN_AGENT].find(({ id }) => id === run.agent)?.label ?? run.agent;
  const isOnScreen = run.workspaceId === shownId;
  const facts: Record<string, ReactNode> = {
    Workspace: !isOnScreen && all.find(({ id }) => id === run.workspaceId)?.label,
    Agent: [agent, run.model, run.thinking && `${run.thinking} thinking`].filter(Boolean).join(' · '),
    Where: [PLACE_LABELS[run.place], run.access && ACCESS_LABELS[run.access]].filter(Boolean).join(' · '),
    Folder: run.folder,
    Started: formatDate(run.startedAt),
    From: run.origin && (isOnScreen || run.origin.kind === 'irene') && <OriginLink origin={run.origin} />,
  };
  return (
    <dl className={styles.facts}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
