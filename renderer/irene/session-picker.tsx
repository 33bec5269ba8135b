import { type ReactNode, useEffect } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Field, Select } from '#renderer/ui/fields.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { agentLabel } from './agent-label.ts';
import { NEW_SESSION } from './data/send.ts';
import { refreshSessions, titleOf, useSessionLists } from './data/sessions.ts';

const MOST_OFFERED = 50;

/** Two fields for a form. With no `value` it chooses a new session of the first agent. */
export function SessionPicker({
  value,
  onChange,
}: {
  value: SessionRef | undefined;
  onChange(value: SessionRef): void;
}): ReactNode {
  const agents = useMain('ireneAgents').all;
  const agentId = value?.agentId ?? agents[0]?.id;
  const sessions = useSessionLists((lists) => lists[agentId ?? '']?.sessions) ?? [];
  useEffect(() => {
    if (agentId) void refreshSessions(agentId);
  }, [agentId]);
  useEffect(() => {
    if (agentId && !value) onChange({ agentId, sessionId: NEW_SESSION });
  });

  if (!agentId) return <Notice>No Irene agent is connected. Add one from the sidebar.</Notice>;
  return (
    <>
      <Field label="Irene agent">
        <Select
          value={agentId}
          options={agents.map((agent) => ({ value: agent.id, label: agentLabel(agent) }))}
          onChange={(chosen) => onChange({ agentId: chosen, sessionId: NEW_SESSION })}
        />
      </Field>
      <Field label="Session">
        <Select
          value={value?.sessionId ?? NEW_SESSION}
          options={[
            { value: NEW_SESSION, label: 'A new session' },
            ...sessions.slice(0, MOST_OFFERED).map((session) => ({ value: session.id, label: titleOf(session) })),
          ]}
          onChange={(sessionId) => onChange({ agentId, sessionId })}
        />
      </Field>
    </>
  );
}
