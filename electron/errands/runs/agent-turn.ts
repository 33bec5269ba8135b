import { once } from 'es-toolkit';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { conversationOf } from '#shared/ipc/errands.ts';
import type { AgentSetup, TurnOutcome } from '../../agents/turn.ts';
import { askingFor } from './agent-setup.ts';
import type { RunContext } from './context.ts';
import { failedWith, type RunOutcome } from './phase.ts';
import type { StoredRun } from './stored-run.ts';

const SESSION_DROPPED = 'The next errand in this thread starts a new session.';

function outcomeOf(turn: TurnOutcome, durationMs: number): RunOutcome {
  const said = { answer: turn.answer, denials: turn.denials, usage: { ...turn.usage, durationMs } };
  if (turn.status !== 'failed') return { ...said, status: turn.status };
  const error = turn.code === 'noSession' ? `${turn.error}\n${SESSION_DROPPED}` : turn.error;
  return { ...said, ...failedWith({ code: turn.code, error }) };
}

/** Has the agent host run the agent once, and journals all that it does. */
export async function runAgentTurn(
  context: RunContext,
  run: StoredRun,
  setup: AgentSetup,
  signal: AbortSignal,
): Promise<void> {
  const { id, agent, model } = run;
  const { journal, agents, changes, steering, workspaceId } = context;
  const path = setup.folder;
  const access = run.isReadOnly ? 'readOnly' : setup.access;
  const session = JSON.stringify([conversationOf(run), path, agent]);
  const begun = performance.now();
  journal.update(id, { realFolder: path, access }, 'light');
  const turn = { workspaceId, id, conversation: conversationOf(run), folder: path };
  // The built-in agent remembers nothing, and would take the note for part of its request.
  const news = agent === BUILT_IN_AGENT.id ? undefined : changes.newsFor(turn);
  const prompt = news?.text ? `${run.prompt}\n\n${news.text}` : run.prompt;
  const snapshot = access === 'readOnly' ? undefined : changes.begin(turn, signal);

  const keepOutcome = once((outcome: TurnOutcome): void => {
    // A follow-up could mean anything without what came before, so it is not run. The thread must not stay stuck, though.
    if (outcome.status === 'failed' && outcome.code === 'noSession') journal.sessions.set(session, '');
    journal.advance(id, { type: 'outcome', outcome: outcomeOf(outcome, Math.round(performance.now() - begun)) });
  });
  const outcome = await agents.runTurn({
    ...setup,
    ...askingFor(context, run),
    ...{ access, model, prompt, signal },
    files: run.attachments?.flatMap((attachment) => journal.attachments.read(attachment) ?? []),
    resume: journal.sessions.get(session) || undefined,
    conversation: `${workspaceId} ${session}`,
    onSteerable: (steer) => steering.set(id, steer),
    async onSpawn() {
      const saved = journal.update(id, {});
      if (!saved.ok) throw new Error(saved.error);
      await snapshot;
    },
    onSession: (sessionId) => journal.sessions.set(session, sessionId),
    onOutcome: keepOutcome,
  });
  steering.delete(id);
  keepOutcome(outcome);
  if (outcome.status === 'done') news?.markTold();
  if (snapshot) await noteChanges(context, id);
}

/** Takes the snapshot after a turn, once its agent is gone, and keeps the list for the asker. */
export async function noteChanges(context: RunContext, id: string, agentGone?: Promise<unknown>): Promise<void> {
  const changeList = await context.changes.finish({ workspaceId: context.workspaceId, id }, agentGone);
  if (changeList) context.journal.update(id, { changeList }, 'light');
}
