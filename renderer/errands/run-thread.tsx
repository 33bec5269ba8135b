import { Reply } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDraft } from '#renderer/app/use-draft.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Field, Form, Textarea } from '#renderer/ui/fields.tsx';
import { Actions, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { errandLike, startAndShow } from './actions.ts';
import styles from './errands.module.css';
import { checkPrompt } from './prompt.ts';
import { RunRow } from './run-row.tsx';
import { useRuns } from './use-runs.ts';

const MAX_THREAD_ROWS = 20;

export function ReplyForm({ run }: { run: Run }): ReactNode {
  const [text, setText] = useDraft(`${run.id}/reply`);
  const send = useAction(async () => {
    const prompt = checkPrompt(text);
    if (!prompt.ok) return prompt;
    const started = await startAndShow({ ...errandLike(run, prompt.value), replyTo: run.id });
    if (started.ok) setText('');
    return started;
  });
  return (
    <Form onSubmit={send.run}>
      <Field label="Reply">
        <Textarea
          placeholder="The agent goes on from here, in the same session"
          submitOn="mod-enter"
          readOnly={send.busy}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
      {send.failed && <Notice tone="danger">{send.failed.error}</Notice>}
      <Actions>
        <Button type="submit" icon={Reply} busy={send.busy}>
          Send reply
        </Button>
      </Actions>
    </Form>
  );
}

export function RunThread({ run }: { run: Run }): ReactNode {
  const thread = run.thread ?? run.id;
  const others = useRuns(run.workspaceId)?.filter((each) => (each.thread ?? each.id) === thread && each.id !== run.id);
  if (!others?.length) return null;
  return (
    <Section title="In the same thread">
      <div className={styles.rows}>
        {others
          .slice(0, MAX_THREAD_ROWS)
          .reverse()
          .map((each) => (
            <RunRow key={each.id} run={each} />
          ))}
      </div>
    </Section>
  );
}
