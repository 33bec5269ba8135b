import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useReplica } from '#renderer/atoms/use-replica.ts';
import { ErrandForm } from '#renderer/errands/errand-form.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Select } from '#renderer/ui/fields.tsx';
import { Muted } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import { useLoaded } from '#renderer/ui/use-loaded.ts';
import { type Run, runRoute } from '#shared/ipc/errands.ts';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { type Brief, composeBrief } from './brief.ts';
import { type HandOff, showHandOff } from './hand-off-store.ts';
import { IreneForm } from './irene-form.tsx';
import { readMaterial } from './read-material.ts';

const TARGETS = [
  { value: 'errand', label: 'A coding agent, as an errand' },
  { value: 'irene', label: 'Irene' },
] as const;

const close = (): void => showHandOff(undefined);

function follow(route: string): void {
  close();
  navigate(route);
}

const followRun = ({ id }: Run): void => follow(runRoute(id));

function BriefForm({ atom, brief }: { atom: Atom; brief: Brief }): ReactNode {
  const [target, setTarget] = useState<'errand' | 'irene'>('errand');
  const [text, setText] = useState(brief.text);
  // A viewer can hand the item over, but nothing can be filed under it.
  const canFile = canWrite(atom.role);
  return (
    <>
      <Field
        label="Hand it to"
        hint={
          canFile
            ? `The answer is filed under this ${atom.type}.`
            : `You can only view this ${atom.type}, so the answer stays with the agent.`
        }
      >
        <Select value={target} options={TARGETS} onChange={setTarget} />
      </Field>
      {brief.leftOut.length > 0 && <Notice tone="warning">Left out: {brief.leftOut.join(', ')}.</Notice>}
      {target === 'errand' ? (
        <ErrandForm
          initialPrompt={text}
          origin={canFile ? { kind: 'atom', atomId: atom.id, atomType: atom.type } : undefined}
          onPromptChange={setText}
          onStarted={followRun}
        />
      ) : (
        <IreneForm text={text} atomId={canFile ? atom.id : undefined} onChange={setText} onSent={follow} />
      )}
    </>
  );
}

function FromAtom({ atom }: { atom: Atom }): ReactNode {
  const replica = useReplica();
  const { userId } = useWorkspace();
  const { value: brief, error } = useLoaded(
    async () => composeBrief(await readMaterial(replica, atom.id, userId), userId),
    [],
  );
  if (error) return <Notice tone="danger">{error}</Notice>;
  return brief ? <BriefForm atom={atom} brief={brief} /> : <Loading />;
}

export default function HandOffDialog({ handOff }: { handOff: HandOff }): ReactNode {
  if (handOff.kind === 'atom') {
    return (
      <Dialog wide title="Hand to an agent" onClose={close}>
        <FromAtom atom={handOff.atom} />
      </Dialog>
    );
  }
  const { agentId, sessionId } = handOff.session;
  return (
    <Dialog wide title="Run Irene’s reply as an errand" onClose={close}>
      <Muted>
        Read it first: the agent will do what it says. Afterwards you can upload the result to this session.
      </Muted>
      <ErrandForm initialPrompt={handOff.text} origin={{ kind: 'irene', agentId, sessionId }} onStarted={followRun} />
    </Dialog>
  );
}
