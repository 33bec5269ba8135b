import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useMain } from '#renderer/app/main-state.ts';
import { type ErrandQuestion, runRoute } from '#shared/ipc/errands.ts';
import { useRuns } from './use-runs.ts';
import { agentLabel } from './wording.ts';

/** The errand that asks, with its agent and folder, and its workspace if that is not the one on screen. */
export function QuestionSource({ question: { runId, workspaceId, title } }: { question: ErrandQuestion }): ReactNode {
  const { all, shownId } = useMain('workspaces');
  const run = useRuns(workspaceId)?.find(({ id }) => id === runId);
  const workspace = workspaceId !== shownId && all.find(({ id }) => id === workspaceId)?.label;
  const facts = [run && agentLabel(run.agent), run?.folder, workspace].filter(Boolean);
  return (
    <>
      <Link href={runRoute(runId)}>{title}</Link>
      {facts.map((fact) => ` · ${fact}`)}
    </>
  );
}
