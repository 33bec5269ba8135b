import { sumBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useMain } from '#renderer/app/main-state.ts';
import { usageText } from '#shared/conversation/wording.ts';
import { route } from '#shared/http/transport.ts';
import type { Run, RunOrigin } from '#shared/ipc/errands.ts';
import { sessionRoute } from '#shared/irene/session-ref.ts';
import type { Conversation } from '../conversations.ts';
import { ACCESS_LABELS, agentLabel, PLACE_LABELS } from '../wording.ts';
import styles from './page.module.css';

function OriginLink({ origin }: { origin: RunOrigin }): ReactNode {
  if (origin.kind === 'atom') return <Link href={route`/atom/${origin.atomId}`}>Open the {origin.atomType}</Link>;
  return <Link href={sessionRoute(origin)}>Open the Irene session</Link>;
}

export function ConversationFacts({ conversation: { runs, current } }: { conversation: Conversation<Run> }): ReactNode {
  const { all, shownId } = useMain('workspaces');
  const { workspaceId, agent, model, thinking, place, access, folder, origin } = current;
  const isOnScreen = workspaceId === shownId;
  const cost = runs.length > 1 && usageText({ costUsd: sumBy(runs, ({ usage }) => usage?.cost ?? 0) });
  const facts: Record<string, ReactNode> = {
    Workspace: !isOnScreen && all.find(({ id }) => id === workspaceId)?.label,
    Folder: folder,
    Agent: [agentLabel(agent), model, thinking && `${thinking} thinking`].filter(Boolean).join(' · '),
    Where: [PLACE_LABELS[place], access && ACCESS_LABELS[access]].filter(Boolean).join(' · '),
    Cost: cost && `${cost} in all`,
    From: origin && (isOnScreen || origin.kind === 'irene') && <OriginLink origin={origin} />,
  };
  return (
    <ul aria-label="About this errand" className={styles.facts}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <li key={name} title={name}>
              {value}
            </li>
          ),
      )}
    </ul>
  );
}
