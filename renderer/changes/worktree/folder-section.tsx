import type { ReactNode } from 'react';
import { readAgain, useRead } from '#renderer/app/use-read.ts';
import { toastFailure } from '#renderer/errands/actions.ts';
import { Field, Input, Switch, Textarea } from '#renderer/ui/fields.tsx';
import { Section } from '#renderer/ui/layout.tsx';
import { call } from '#shared/ipc/client.ts';
import type { WorktreeOptions } from '#shared/ipc/worktrees.ts';

export default function FolderSection({ path }: { path: string }): ReactNode {
  const options = useRead(['worktrees', 'options', path], () => call('worktrees.options', { folder: path })).value;
  if (!options) return null;

  async function change(changed: Partial<WorktreeOptions>): Promise<void> {
    await toastFailure(call('worktrees.changeOptions', { ...changed, path }));
    await readAgain(['worktrees']);
  }

  return (
    <Section title="Worktrees">
      <Switch
        label="Give each new errand a worktree"
        hint="Also those that are sent from another device."
        checked={options.isDefault}
        onChange={(isDefault) => change({ isDefault })}
      />
      <Field label="Ignored files to copy" hint="One path or pattern a line, from this folder down.">
        <Textarea
          placeholder=".env*"
          spellCheck={false}
          defaultValue={options.copied.join('\n')}
          onBlur={(event) => change({ copied: event.target.value.split('\n') })}
        />
      </Field>
      <Field
        label="Set-up command"
        hint="It runs once in each new worktree, with the same access as the agent’s commands."
      >
        <Input
          placeholder="npm ci"
          spellCheck={false}
          defaultValue={options.setUpCommand}
          onChange={(event) => change({ setUpCommand: event.target.value })}
        />
      </Field>
    </Section>
  );
}
