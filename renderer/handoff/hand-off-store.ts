import { create } from 'zustand';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import type { Atom } from '#shared/worklyn/atom.ts';

export type HandOff = { kind: 'atom'; atom: Atom } | { kind: 'reply'; session: SessionRef; text: string };

/** Apart from the button that began it, which a list may scroll away while the dialog is open. */
export const useHandOff = create<{ open?: HandOff }>(() => ({}));

export function showHandOff(open: HandOff | undefined): void {
  useHandOff.setState({ open });
}
