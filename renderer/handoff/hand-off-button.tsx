import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import type { Atom } from '#shared/worklyn/atom.ts';
import { showHandOff } from './hand-off-store.ts';

export function HandOffButton({ atom }: { atom: Atom }): ReactNode {
  return (
    <Button small icon={Bot} onClick={() => showHandOff({ kind: 'atom', atom })}>
      Hand to an agent
    </Button>
  );
}
