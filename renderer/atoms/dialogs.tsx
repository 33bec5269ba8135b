import { type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import { HeldTyping, onDemand } from '#renderer/ui/on-demand.tsx';
import type { ListDefinition } from './list/lists.ts';
import type { CreatableType } from './model/types.ts';

type Request = { kind: 'create'; type: CreatableType; isDueToday?: boolean } | { kind: 'invite' };

export const CreateDialog = onDemand(() => import('./edit/create-dialog.tsx'), <HeldTyping />);
const InviteDialog = onDemand(() => import('./share/invite-dialog.tsx'));

const useRequest = create<{ request?: Request }>(() => ({}));
const close = (): void => useRequest.setState({ request: undefined });

export function openDialog(request: Request): void {
  useRequest.setState({ request });
}

/** Offers whatever would show up in that list. */
export function startCreating(list?: ListDefinition): void {
  openDialog({ kind: 'create', type: list?.creates ?? 'task', isDueToday: list?.name === 'today' });
}

export function Dialogs(): ReactNode {
  const { request } = useRequest();
  useEffect(() => close, []);
  if (request?.kind === 'create') return <CreateDialog {...request} onClose={close} />;
  return request && <InviteDialog onClose={close} />;
}
