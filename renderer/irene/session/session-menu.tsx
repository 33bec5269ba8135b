import { Download, Ellipsis, Shrink, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { markdownOf } from '#shared/conversation/export.ts';
import { call } from '#shared/ipc/client.ts';
import { agentRoute, type SessionRef } from '#shared/irene/session-ref.ts';
import { type IreneView, shownRows } from '#shared/irene/view.ts';
import type { Result } from '#shared/result.ts';
import { deleteSession } from '../data/sessions.ts';

interface SessionMenuProps {
  session: SessionRef;
  title: string;
  view: IreneView | undefined;
  isRunning: boolean;
}

function report(result: Result<unknown>, done: string): void {
  toast(result.ok ? done : result.error, { error: !result.ok });
}

export function SessionMenu({ session, title, view, isRunning }: SessionMenuProps): ReactNode {
  async function exportMarkdown(): Promise<void> {
    if (!view) return;
    const name = `${title
      .replace(/[\\/:*?"<>|]/g, ' ')
      .slice(0, 80)
      .trim()}.md`;
    const saved = await call('irene.saveText', { name, text: markdownOf(title, shownRows(view)) });
    if (!saved.ok || saved.value) report(saved, 'Exported.');
  }

  async function compact(): Promise<void> {
    const detail =
      'The agent sums up the history to free its context. Details that the summary leaves out may be lost.';
    if (await confirm({ title: 'Compact this session?', detail, action: 'Compact' }))
      report(await call('irene.compact', session), 'Compacted.');
  }

  async function remove(): Promise<void> {
    const detail = 'Its history is deleted on the agent and on this computer. This cannot be undone.';
    if (!(await confirm({ title: 'Delete this session?', detail, action: 'Delete', danger: true }))) return;
    const deleted = await deleteSession(session);
    report(deleted, 'Session deleted.');
    if (deleted.ok) navigate(agentRoute(session.agentId));
  }

  return (
    <Menu
      trigger={<IconButton icon={Ellipsis} label="Session actions" />}
      items={[
        { label: 'Export as Markdown', icon: Download, disabled: !view, run: exportMarkdown },
        { label: 'Compact', icon: Shrink, disabled: isRunning, run: compact },
        'separator',
        {
          label: 'Delete',
          icon: Trash2,
          danger: true,
          detail: isRunning ? 'Stop the turn first' : undefined,
          disabled: isRunning,
          run: remove,
        },
      ]}
    />
  );
}
