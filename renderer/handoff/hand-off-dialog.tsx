import { type ReactNode, useEffect, useState } from 'react';
import { useLocation } from 'wouter';
import { navigate } from '#renderer/app/navigation.ts';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { firstLine, titleOf } from '#renderer/atoms/model/title.ts';
import { useReplica } from '#renderer/atoms/use-replica.ts';
import { ErrandForm } from '#renderer/errands/errand-form.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Select } from '#renderer/ui/fields.tsx';
import { Muted } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import { runRoute } from '#shared/ipc/errands.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { type Brief, composeBrief } from './brief.ts';
import { type EditedPrompt, useEditedPrompt } from './edited-prompt.tsx';
import { type HandOff, showHandOff } from './hand-off-store.ts';
import { IreneForm } from './irene-form.tsx';
import { readMaterial } from './read-material.ts';

const TARGETS = [
  { value: 'errand', label: 'A coding agent, as an errand' },
  { value: 'irene', label: 'Irene' },
] as const;

const close = (): void => showHandOff(undefined);

function follow(route: string, prompt: EditedPrompt): void {
  prompt.forget();
  close();
  navigate(route);
}

function BriefForm({ atom, brief }: { atom: Atom; brief: Brief }): ReactNode {
  const [chosen, setTarget] = useState<'errand' | 'irene'>();
  const target = chosen ?? 'errand';
  const prompt = useEditedPrompt(`${atom.id}/brief`, brief.text);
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
      {prompt.notice}
      {target === 'errand' ? (
        <ErrandForm
          title={titleOf(atom)}
          prompt={prompt.text}
          autoFocus={!chosen}
          origin={canFile ? { kind: 'atom', atomId: atom.id, atomType: atom.type } : undefined}
          onPromptChange={prompt.setText}
          onStarted={({ id }) => follow(runRoute(id), prompt)}
        />
      ) : (
        <IreneForm
          text={prompt.text}
          atomId={canFile ? atom.id : undefined}
          onChange={prompt.setText}
          onSent={(route) => follow(route, prompt)}
        />
      )}
    </>
  );
}

function FromAtom({ atom }: { atom: Atom }): ReactNode {
  const replica = useReplica();
  const { userId } = useWorkspace();
  const { value: brief, error } = useRead(['brief', atom.id], async () =>
    composeBrief(await readMaterial(replica, atom.id, userId)),
  );
  if (error) return <Notice tone="danger">{error}</Notice>;
  return brief ? <BriefForm atom={atom} brief={brief} /> : <Loading />;
}

function FromReply({ session, text }: { session: SessionRef; text: string }): ReactNode {
  const { agentId, sessionId } = session;
  // A reply has no id, so its length and its ending stand for one.
  const prompt = useEditedPrompt(`${keyOf(session)}/${text.length}/${text.slice(-80)}`, text);
  return (
    <>
      <Muted>
        Read it first: the agent will do what it says. Afterwards you can upload the result to this session.
      </Muted>
      {prompt.notice}
      <ErrandForm
        title={firstLine(prompt.text)}
        prompt={prompt.text}
        origin={{ kind: 'irene', agentId, sessionId }}
        onPromptChange={prompt.setText}
        onStarted={({ id }) => follow(runRoute(id), prompt)}
      />
    </>
  );
}

export default function HandOffDialog({ handOff }: { handOff: HandOff }): ReactNode {
  const [location] = useLocation();
  const [openedAt] = useState(location);
  useEffect(() => {
    // A link in the form leads to a screen that the dialog would hide.
    if (location !== openedAt) close();
  }, [location, openedAt]);

  if (handOff.kind === 'atom') {
    return (
      <Dialog wide title="Hand to an agent" onClose={close}>
        <FromAtom atom={handOff.atom} />
      </Dialog>
    );
  }
  return (
    <Dialog wide title="Run Irene’s reply as an errand" onClose={close}>
      <FromReply session={handOff.session} text={handOff.text} />
    </Dialog>
  );
}
