import { type ReactNode, useState } from 'react';
import { readAgain, useRead } from '#renderer/app/use-read.ts';
import { toastFailure } from '#renderer/errands/actions.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Field, Form, Input, Switch, Textarea } from '#renderer/ui/fields.tsx';
import { Actions, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { WorktreeOptions } from '#shared/ipc/worktrees.ts';
import type { Result } from '#shared/result.ts';

type Preparation = Pick<WorktreeOptions, 'copied' | 'setUpCommand'>;

async function change(path: string, changed: Partial<WorktreeOptions>): Promise<Result> {
  const result = await call('worktrees.changeOptions', { ...changed, path });
  await readAgain(['worktrees']);
  return result;
}

function PreparationForm({ options }: { options: WorktreeOptions }): ReactNode {
  const [typed, setTyped] = useState<Partial<Preparation>>();
  const { copied, setUpCommand } = { ...options, ...typed };
  const save = useAction(async () => {
    const saved = await change(options.path, { copied, setUpCommand });
    if (saved.ok) setTyped(undefined);
    return saved;
  });
  return (
    <Form onSubmit={save.run}>
      <Field label="Ignored files to copy" hint="One path or pattern a line, from this folder down.">
        <Textarea
          placeholder=".env*"
          spellCheck={false}
          value={copied.join('\n')}
          onChange={(event) => setTyped({ ...typed, copied: event.target.value.split('\n') })}
        />
      </Field>
      <Field
        label="Set-up command"
        hint="It runs once in each new worktree, with the same access as the agent’s commands."
      >
        <Input
          placeholder="npm ci"
          spellCheck={false}
          value={setUpCommand}
          onChange={(event) => setTyped({ ...typed, setUpCommand: event.target.value })}
        />
      </Field>
      {save.failed && <Notice tone="danger">{save.failed.error}</Notice>}
      {typed && (
        <Actions>
          <Button type="submit" variant="primary" busy={save.busy}>
            Save
          </Button>
        </Actions>
      )}
    </Form>
  );
}

export default function FolderSection({ path }: { path: string }): ReactNode {
  const options = useRead(['worktrees', 'options', path], () => call('worktrees.options', { folder: path })).value;
  if (!options) return null;
  return (
    <Section title="Worktrees">
      <Switch
        label="Give each new errand a worktree"
        hint="Also those that are sent from another device."
        checked={options.isDefault}
        onChange={(isDefault) => toastFailure(change(path, { isDefault }))}
      />
      <PreparationForm options={options} />
    </Section>
  );
}
