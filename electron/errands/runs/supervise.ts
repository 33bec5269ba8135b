import type { AllowedFolder } from '#shared/ipc/errands.ts';
import type { RunContext } from './context.ts';
import { type Conclusion, failedWith, type StoredRun } from './stored-run.ts';

const SESSION_DROPPED = 'The next errand in this thread starts a new session.';

/** Runs the agent once. `signal` stops it, and its reason says how the run then ends. */
export async function supervise(
  context: RunContext,
  run: StoredRun,
  folder: AllowedFolder,
  signal: AbortSignal,
): Promise<Conclusion> {
  const { journal, agents, settings } = context;
  const thread = JSON.stringify([run.thread ?? run.id, folder.path, run.agent]);
  const resume = journal.sessions.get(thread) || undefined;
  const recorder = context.recorders.open(run.id);
  let sessionId: string | undefined;

  const outcome = await agents.runTurn({
    agent: run.agent,
    model: run.model,
    prompt: run.prompt,
    folder: folder.path,
    access: folder.access,
    trusted: settings.getState().trusted.includes(folder.path),
    resume,
    signal,
    onSpawn(process) {
      const saved = journal.update(run.id, { process });
      if (!saved.ok) throw new Error(saved.error);
    },
    onEvent(event) {
      if (event.type !== 'session') recorder.addEvent(event);
      else if (event.sessionId !== sessionId) {
        sessionId = event.sessionId;
        journal.sessions.set(thread, sessionId);
      }
    },
  });
  recorder.close();

  const said = { answer: outcome.answer, denials: outcome.denials };
  if (outcome.status === 'stopped') return { ...said, ...(signal.aborted ? signal.reason : { status: 'stopped' }) };
  if (outcome.status !== 'failed') return { ...said, status: 'done' };
  if (outcome.code !== 'noSession') return { ...said, ...failedWith(outcome) };
  // A follow-up could mean anything without what came before, so it is not run. The thread must not stay stuck, though.
  journal.sessions.set(thread, '');
  return failedWith({ code: outcome.code, error: `${outcome.error}\n${SESSION_DROPPED}` });
}
