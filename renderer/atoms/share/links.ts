import { toast } from '#renderer/ui/toast.tsx';
import { relayTransport } from '#shared/http/relay.ts';
import { call } from '#shared/ipc/client.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { createInvite, invitePath } from '#shared/worklyn/invite-client.ts';
import { conversationPath } from '#shared/worklyn/message-client.ts';

export async function copyInviteLink({ id, url, kind }: WorkspaceSummary, atom: Atom): Promise<void> {
  const invite = await createInvite(relayTransport(id), atom.id);
  if (!invite.ok) return toast(`No invite link was made. ${invite.error}`, { error: true });
  await call('app.copy', url + invitePath(invite.value));
  const reach = kind === 'local' ? ' It works only on this computer.' : '';
  toast(`Invite link copied. One person can accept it, within 30 days, to read this.${reach}`);
}

export function openOnTheWeb({ url }: WorkspaceSummary, conversation: Atom): void {
  window.open(url + conversationPath(conversation.id));
}
