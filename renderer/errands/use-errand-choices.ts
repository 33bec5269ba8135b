import { useEffect, useState } from 'react';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { call } from '#shared/ipc/client.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import type { ErrandRequest } from '#shared/worklyn/errand.ts';
import { useRuns } from './use-runs.ts';
import { type Target, type TargetAgent, useTargets } from './use-targets.ts';

interface Choices {
  /** A device id, or `cloud`. */
  target: string;
  agent: string;
  model: string;
  thinking: NonNullable<ErrandRequest['thinking']> | '';
  folder: string;
}

export interface ErrandChoices extends Pick<Choices, 'model' | 'thinking' | 'folder'> {
  targets: Target[];
  target: Target;
  agent: TargetAgent | undefined;
  choose(change: Partial<Choices>): void;
}

export function keyOf({ place, device }: Target): string {
  return device ?? place;
}

/** What the user has chosen in the form. Anything not chosen is as in the last errand for the same place. */
export function useErrandChoices(workspace: WorkspaceSummary): ErrandChoices {
  const [chosen, setChosen] = useState<Partial<Choices>>({});
  const [sample, setSample] = useState<string>();
  const targets = useTargets(workspace);
  const runs = useRuns(workspace.id);
  const target = targets.find((each) => keyOf(each) === chosen.target) ?? targets[0];
  const earlier = runs?.filter(({ device, status }) => device === target.device && status !== 'failed');

  const lastAgent = earlier?.find(({ agent }) => agent !== BUILT_IN_AGENT.id)?.agent;
  const usable = target.agents.filter(({ installed }) => installed !== false);
  const agent =
    usable.find(({ id }) => id === (chosen.agent ?? lastAgent)) ??
    usable.find(({ signedIn }) => signedIn !== false) ??
    usable[0];

  const wantsSample = workspace.kind === 'local' && target.place === 'here' && earlier?.length === 0;
  useEffect(() => {
    if (wantsSample) void call('errands.sampleFolder').then(setSample);
  }, [wantsSample]);

  return {
    targets,
    target,
    agent,
    model: chosen.model ?? '',
    thinking: chosen.thinking ?? '',
    folder: chosen.folder ?? (wantsSample ? sample : earlier?.[0]?.folder) ?? '',
    // Nothing chosen for one place holds for another, nor one agent's model for the next.
    choose: (change) =>
      setChosen((last) => (change.target ? change : { ...last, ...(change.agent && { model: '' }), ...change })),
  };
}
