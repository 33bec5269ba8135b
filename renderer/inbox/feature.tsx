import { throttle } from 'es-toolkit';
import { Inbox } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { openReplica } from '#renderer/replica/open.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { call } from '#shared/ipc/client.ts';
import { useInbox } from './use-inbox.ts';

const REFRESH_AT_MOST_EVERY_MS = 2000;

/** Reads the inbox when the feed brings a message, and when the replica comes back online. */
function MailWatch(): null {
  const { id: workspaceId } = useWorkspace();
  useEffect(() => {
    const replica = openReplica(workspaceId);
    let isBehind = true;
    let downTo: number | undefined;
    const readDownTo = (time: number): void => {
      downTo = Math.min(downTo ?? time, time);
    };
    const refresh = throttle(async () => {
      const asked = downTo;
      downTo = undefined;
      if ((await call('inbox.refresh', { workspaceId, downTo: asked })).ok) return;
      // After a failure, the replica's next step forward is the next try.
      isBehind = true;
      if (asked !== undefined) readDownTo(asked);
    }, REFRESH_AT_MOST_EVERY_MS);
    const onStatus = (): void => {
      const { state } = replica.getStatus();
      if (state === 'offline') isBehind = true;
      if (state !== 'live' || !isBehind) return;
      isBehind = false;
      refresh();
    };
    onStatus();
    const stops = [
      replica.onStatus(onStatus),
      replica.onMessages((oldestAt) => {
        readDownTo(oldestAt);
        refresh();
      }),
      refresh.cancel,
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [workspaceId]);
  return null;
}

function InboxLink(): ReactNode {
  const { unreadCount } = useInbox();
  return (
    <SidebarLink
      href="/inbox"
      icon={Inbox}
      label="Inbox"
      trailing={unreadCount > 0 && <Badge tone="accent">{unreadCount}</Badge>}
    />
  );
}

export const feature: Feature = {
  routes: [{ path: '/inbox/:id?', component: onDemand(() => import('./inbox-screen.tsx')) }],
  sidebar: { top: InboxLink },
  Background: MailWatch,
  commands: [
    { label: 'Open the inbox', icon: Inbox, keywords: 'mail assistant messages', run: () => navigate('/inbox') },
  ],
};
