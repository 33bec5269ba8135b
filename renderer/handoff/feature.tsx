import { Bot, SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { atomActions } from '#renderer/atoms/atom-actions.ts';
import { runActions } from '#renderer/errands/run-actions.ts';
import { replyActions } from '#renderer/irene/reply-actions.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { showHandOff, useHandOff } from './hand-off-store.ts';

const HandOffDialog = onDemand(() => import('./hand-off-dialog.tsx'));
const UploadResult = onDemand(() => import('./upload-result.tsx'));

atomActions.set(
  'hand-off',
  ({ atom }) =>
    (atom.type === 'task' || atom.type === 'note') && (
      <Button small icon={Bot} onClick={() => showHandOff({ kind: 'atom', atom })}>
        Hand to an agent
      </Button>
    ),
);
replyActions.set('errand', ({ session, text }) => (
  <IconButton
    small
    icon={SquareTerminal}
    label="Run as an errand…"
    onClick={() => showHandOff({ kind: 'reply', session, text })}
  />
));
runActions.set(
  'upload',
  ({ run }) =>
    run.origin?.kind === 'irene' && run.status !== 'stopped' && <UploadResult run={run} session={run.origin} />,
);

function OpenHandOff(): ReactNode {
  const { open } = useHandOff();
  // A hand-off belongs to the workspace in which it began.
  useEffect(() => () => showHandOff(undefined), []);
  return open && <HandOffDialog handOff={open} />;
}

export const feature: Feature = { Background: OpenHandOff };
