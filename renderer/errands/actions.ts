import { navigate } from '#renderer/app/navigation.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { call } from '#shared/ipc/client.ts';
import { type ErrandStart, type Run, runRoute } from '#shared/ipc/errands.ts';
import type { MethodInput } from '#shared/ipc/table.ts';
import type { Result } from '#shared/result.ts';

export async function toastFailure(pending: Result<unknown> | Promise<Result<unknown>>): Promise<void> {
  const result = await pending;
  if (!result.ok) toast(result.error, { error: true });
}

export function changeComputer(change: MethodInput<'computer.change'>): Promise<void> {
  return toastFailure(call('computer.change', change));
}

export async function startAndShow(start: ErrandStart): Promise<Result<Run>> {
  const started = await call('errands.start', start);
  if (started.ok) navigate(runRoute(started.value.id));
  return started;
}

/** Another errand where `run` ran, with its agent and model. */
export function errandLike(run: Run, prompt: string): ErrandStart {
  const { workspaceId, origin, place, agent, model, thinking, device, folder } = run;
  const where = place === 'cloud' ? 'cloud' : 'local';
  return { workspaceId, origin, request: { prompt, where, agent, model, thinking, device, folder } };
}

export function runAgain(run: Run): Promise<Result<Run>> {
  return startAndShow({ ...errandLike(run, run.prompt), replyTo: run.thread && run.id });
}
