import { create } from 'zustand';
import type { IreneAgent } from '#shared/ipc/irene.ts';

/** `again` is the agent whose key is needed again. */
export const useAgentDialog = create<{ isOpen: boolean; again?: IreneAgent }>(() => ({ isOpen: false }));

export function askForAgent(again?: IreneAgent): void {
  useAgentDialog.setState({ isOpen: true, again });
}

export function closeAgentDialog(): void {
  useAgentDialog.setState({ isOpen: false });
}
