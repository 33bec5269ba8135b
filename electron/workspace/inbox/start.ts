import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Mutex } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { States } from '#shared/ipc/table.ts';
import { summarize } from '#shared/outbox/inbox.ts';
import { type Result, success } from '#shared/result.ts';
import { createAssistant, getAssistant } from '#shared/worklyn/message-client.ts';
import { onErase } from '../../connections/on-erase.ts';
import { perWorkspace } from '../../connections/per-workspace.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Desktop, Ipc } from '../../services.ts';
import { announce } from '../announce.ts';
import { openMailbox } from './mailbox.ts';
import { readNewMail, readOlderMail } from './read-mail.ts';

const UNREAD_LISTED = 50;

export interface InboxServices {
  platform: { ipc: Ipc; desktop: Pick<Desktop, 'notify'> };
  workspaces: Pick<Workspaces, 'each'>;
}

export function startInbox({ platform: { ipc, desktop }, workspaces }: InboxServices): void {
  const state = createStore<States['inbox']>(() => ({}));
  ipc.publish('inbox', state);

  const inboxOf = perWorkspace(workspaces, (workspace) => {
    const { id, signal, transport } = workspace;
    const folder = join(workspace.folder, 'inbox');
    const mailbox = openMailbox(join(folder, 'inbox.sqlite'));
    signal.addEventListener('abort', () => {
      mailbox.close();
      state.setState(({ [id]: _closed, ...others }) => others, true);
    });
    onErase(workspace, () => rmSync(folder, { recursive: true, force: true }));
    const publish = (): void => {
      const { count, messages } = mailbox.unread(UNREAD_LISTED);
      const revision = (state.getState()[id]?.revision ?? 0) + 1;
      state.setState({ [id]: { revision, unreadCount: count, unread: messages.map(summarize) } });
    };
    publish();
    return { mailbox, signal, transport: transport('app'), publish, turn: new Mutex() };
  });

  /** One at a time, so that an older answer never replaces a newer one. */
  async function change(
    workspaceId: string,
    work: (inbox: ReturnType<typeof inboxOf>) => Promise<Result>,
  ): Promise<Result> {
    const inbox = inboxOf(workspaceId);
    await inbox.turn.acquire();
    try {
      const result = await work(inbox);
      if (result.ok) inbox.publish();
      return result;
    } finally {
      inbox.turn.release();
    }
  }

  ipc.handle('inbox.read', ({ workspaceId, limit, throughId }) => inboxOf(workspaceId).mailbox.page(limit, throughId));
  ipc.handle('inbox.markRead', ({ workspaceId, id }) => {
    const { mailbox, publish } = inboxOf(workspaceId);
    mailbox.markRead(id);
    publish();
  });
  ipc.handle('inbox.refresh', ({ workspaceId, downTo }) =>
    change(workspaceId, async ({ mailbox, transport, signal }) => {
      const news = await readNewMail(mailbox, transport, signal, downTo);
      if (!news.ok) return news;
      const notices = news.value
        .map(summarize)
        .map(({ sender, summary, route }) => ({ title: sender, body: summary, route }));
      announce(desktop, workspaceId, notices, {
        title: `${notices.length} new messages`,
        body: 'Open the inbox.',
        route: '/inbox',
      });
      return success();
    }),
  );
  ipc.handle('inbox.loadOlder', ({ workspaceId }) =>
    change(workspaceId, ({ mailbox, transport, signal }) => readOlderMail(mailbox, transport, signal)),
  );
  ipc.handle('inbox.refreshAssistant', ({ workspaceId }) =>
    change(workspaceId, async ({ mailbox, transport, signal }) => {
      const found = await getAssistant(transport, signal);
      if (!found.ok && found.code !== 'notFound') return found;
      mailbox.update({ facts: { assistant: found.ok ? found.value : null } });
      return success();
    }),
  );
  ipc.handle('inbox.createAssistant', ({ workspaceId, name }) =>
    change(workspaceId, async ({ mailbox, transport }) => {
      const made = await createAssistant(transport, name || undefined);
      if (!made.ok) return made;
      mailbox.update({ facts: { assistant: made.value } });
      return success();
    }),
  );
}
