import { navigate } from '#renderer/app/navigation.ts';
import { toast } from '#renderer/ui/toast.tsx';
import type { Attachment } from '#shared/conversation/events.ts';
import { call } from '#shared/ipc/client.ts';
import { type ErrandStart, type Run, runRoute } from '#shared/ipc/errands.ts';
import type { MethodInput } from '#shared/ipc/table.ts';
import type { Result } from '#shared/result.ts';
import type { AttachedFile } from './compose/attachments.tsx';
import type { Conversation } from './conversations.ts';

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

/** Another errand where `run` ran, with its agent, model and access. */
export function errandLike(run: Run, prompt: string): ErrandStart {
  const { workspaceId, origin, isReadOnly, inWorktree, place, agent, model, thinking, device, folder } = run;
  const where = place === 'cloud' ? 'cloud' : 'local';
  return {
    workspaceId,
    origin,
    isReadOnly,
    inWorktree,
    request: { prompt, where, agent, model, thinking, device, folder },
  };
}

export async function readAttachment(id: string, attachment: Attachment): Promise<AttachedFile | undefined> {
  const bytes = await call('errands.attachment', { id, attachment });
  return bytes && { name: attachment.name, mimeType: attachment.mimeType ?? '', bytes };
}

export async function readAttachments({ id, attachments = [] }: Run): Promise<AttachedFile[]> {
  const files = await Promise.all(attachments.map((attachment) => readAttachment(id, attachment)));
  return files.filter((file) => file !== undefined);
}

/** A first turn that went well is repeated in a session of its own. Any other goes on in its conversation. */
export async function runAgain(run: Run): Promise<Result<Run>> {
  const start = { ...errandLike(run, run.prompt), title: run.title, files: await readAttachments(run) };
  if (run.status === 'done' && !run.thread) return startAndShow(start);
  return call('errands.start', { ...start, replyTo: run.id });
}

export function markSeen(conversations: Conversation[]): Promise<void> {
  return call('errands.markSeen', { ids: conversations.flatMap(({ unseen }) => unseen.map(({ id }) => id)) });
}
