import type { IreneAgent, IreneApproval } from '#shared/ipc/irene.ts';
import { agentRoute } from '#shared/irene/session-ref.ts';
import type { Desktop, TraySection } from '../services.ts';

const MOST_TRAY_ITEMS = 5;

function nameOf(agents: IreneAgent[], { agentId }: IreneApproval): string {
  return agents.find(({ id }) => id === agentId)?.name ?? 'An agent';
}

/** One notice for approvals of one agent that arrive together. It names no argument, as others may see the screen. */
export function noticeFor(first: IreneApproval, count: number, agents: IreneAgent[]): Parameters<Desktop['notify']>[0] {
  const name = nameOf(agents, first);
  if (count > 1)
    return {
      title: `${name} parked ${count} approvals`,
      body: 'Open the agent to see them.',
      route: agentRoute(first.agentId),
    };
  const title = first.kind === 'waiting' ? `${name} is waiting for you` : `${name} parked an approval`;
  return { title, body: first.tool ? `It asks to use ${first.tool}.` : 'It has a question.', route: first.route };
}

export function traySection(
  approvals: IreneApproval[],
  agents: IreneAgent[],
  open: (route: string) => void,
): TraySection {
  const waiting = approvals.filter(({ kind }) => kind === 'waiting');
  return {
    mood: waiting.length > 0 ? 'attention' : undefined,
    items: waiting.slice(0, MOST_TRAY_ITEMS).map((approval) => ({
      label: `${nameOf(agents, approval)} is waiting: ${approval.tool || 'a question'}`,
      action: () => open(approval.route),
    })),
  };
}
