import { pick, union } from 'es-toolkit';
import { useEffect, useState } from 'react';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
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
  isReadOnly: boolean;
  /** Left out, the folder's own setting decides. */
  inWorktree: boolean | undefined;
}

export interface ErrandChoices extends Pick<Choices, 'model' | 'thinking' | 'folder' | 'isReadOnly' | 'inWorktree'> {
  targets: Target[];
  target: Target;
  agent: TargetAgent | undefined;
  choose(change: Partial<Choices>): void;
}

export function keyOf({ place, device }: Pick<Target, 'place' | 'device'>): string {
  return device ?? place;
}

/** A computer that the server has not listed, or not yet. Its errand must not run on this one instead. */
function unlisted(device: string | undefined): Target | undefined {
  return device
    ? { place: 'computer', device, label: 'Another computer', agents: [], unavailable: 'not listed' }
    : undefined;
}

/** What the user has chosen in the form. Anything not chosen is as in `like`, or the last errand for the same place. */
export function useErrandChoices(workspace: WorkspaceSummary, like?: Run): ErrandChoices {
  const [chosen, setChosen] = useState<Partial<Choices>>(
    like
      ? { ...pick(like, ['agent', 'model', 'thinking', 'folder', 'isReadOnly', 'inWorktree']), target: keyOf(like) }
      : {},
  );
  const [sample, setSample] = useState<string>();
  const targets = useTargets(workspace);
  const runs = useRuns(workspace.id);
  const target = targets.find((each) => keyOf(each) === chosen.target) ?? unlisted(chosen.target) ?? targets[0];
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
    targets: union(targets, [target]),
    target,
    agent,
    model: chosen.model ?? '',
    isReadOnly: chosen.isReadOnly ?? false,
    inWorktree: chosen.inWorktree,
    thinking: chosen.thinking ?? '',
    folder: chosen.folder ?? (wantsSample ? sample : earlier?.[0]?.folder) ?? '',
    // Nothing chosen for one place holds for another, nor one agent's model for the next.
    choose: (change) =>
      setChosen((last) =>
        change.target
          ? { ...change, isReadOnly: last.isReadOnly }
          : { ...last, ...(change.agent && { model: '' }), ...change },
      ),
  };
}
