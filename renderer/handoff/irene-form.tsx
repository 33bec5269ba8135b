import { Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { checkPrompt } from '#renderer/errands/prompt.ts';
import { sendToIrene } from '#renderer/irene/data/send.ts';
import { SessionPicker } from '#renderer/irene/session-picker.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Field, Form, Textarea } from '#renderer/ui/fields.tsx';
import { Actions } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { type SessionRef, sessionRoute } from '#shared/irene/session-ref.ts';

interface IreneFormProps {
  text: string;
  /** Where the answer is to be filed. */
  atomId: string | undefined;
  onChange(text: string): void;
  onSent(route: string): void;
}

export function IreneForm({ text, atomId, onChange, onSent }: IreneFormProps): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [session, setSession] = useState<SessionRef>();

  const send = useAction(async () => {
    const checked = checkPrompt(text);
    if (!checked.ok || !session) return checked;
    const sent = await sendToIrene({
      ...session,
      text: checked.value,
      origin: atomId ? { workspaceId, atomId } : undefined,
    });
    if (sent.ok) onSent(sessionRoute(sent.value));
    return sent;
  });

  return (
    <Form onSubmit={send.run}>
      <Field label="Prompt">
        <Textarea submitOn="mod-enter" value={text} onChange={({ target }) => onChange(target.value)} />
      </Field>
      <SessionPicker value={session} onChange={setSession} />
      {send.failed && <Notice tone="danger">{send.failed.error}</Notice>}
      <Actions>
        <Button type="submit" variant="primary" icon={Send} busy={send.busy} disabled={!session}>
          Send to Irene
        </Button>
      </Actions>
    </Form>
  );
}
