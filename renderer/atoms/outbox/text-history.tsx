import { History } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Row } from '#renderer/ui/layout.tsx';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import type { Atom } from '#shared/worklyn/atom.ts';
import { type OpenClash, useClashes } from './use-clashes.ts';

const HistoryDialog = onDemand(() => import('./history-dialog.tsx'));
const ClashDialog = onDemand(() => import('./clash-dialog.tsx'));

/** Leaving the editor changes its height, which would move the button from under the pointer before the click. */
const keepFocus = (event: MouseEvent): void => event.preventDefault();

/** A button that opens the atom's text history. While a clash is open, it is a notice that offers to settle it. */
export function TextHistory({ atom }: { atom: Atom }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const [compared, setCompared] = useState<OpenClash>();
  const clashes = useClashes(atom);
  const open = (
    <Button
      small
      variant={clashes.length > 0 ? 'secondary' : 'ghost'}
      icon={History}
      onMouseDown={keepFocus}
      onClick={() => setIsOpen(true)}
    >
      Text history
    </Button>
  );
  return (
    <>
      {clashes.length === 0 ? (
        open
      ) : (
        <Notice
          tone="warning"
          action={
            <Row>
              {open}
              <Button small onMouseDown={keepFocus} onClick={() => setCompared(clashes[0])}>
                Compare{clashes.length > 1 && ` (${clashes.length})`}
              </Button>
            </Row>
          }
        >
          The same words were changed in two places. Both versions are kept.
        </Notice>
      )}
      {isOpen && <HistoryDialog atom={atom} onClose={() => setIsOpen(false)} />}
      {compared && <ClashDialog atom={atom} clash={compared} onClose={() => setCompared(undefined)} />}
    </>
  );
}
