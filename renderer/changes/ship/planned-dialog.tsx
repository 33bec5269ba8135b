import { type ReactNode, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Button, RetryButton } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, Form } from '#renderer/ui/fields.tsx';
import { Actions, Muted } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { Consent, GitProgram, GitPrograms } from '#shared/ipc/ship.ts';
import type { Result } from '#shared/result.ts';
import styles from './ship.module.css';

const KINDS: Record<GitProgram['kind'], string> = {
  hook: 'The hook',
  setting: 'The setting',
  remote: 'Any hook of the remote',
};

interface PlannedDialogProps<Plan> {
  title: string;
  read(): Promise<Result<Plan>>;
  onClose(): void;
  children(plan: Plan, readAgain: () => void): ReactNode;
}

/** A dialog for a step whose plan is read from the repository first. */
export function PlannedDialog<Plan>({ title, read, onClose, children }: PlannedDialogProps<Plan>): ReactNode {
  const { value, error, retry } = useRead(['ship', title], read);
  const problem = value?.ok === false ? value.error : error;
  return (
    <Dialog wide title={title} onClose={onClose}>
      {value?.ok && children(value.value, retry)}
      {problem && (
        <Notice tone="warning" action={<RetryButton onClick={retry} />}>
          {problem}
        </Notice>
      )}
      {!value && !error && <Loading />}
    </Dialog>
  );
}

interface ConsentFormProps extends GitPrograms {
  /** What the button says. */
  action: string;
  onSubmit(consent: Consent): Promise<Result<unknown>>;
  /** What was shown no longer holds. */
  onStale(): void;
  onClose(): void;
  children: ReactNode;
}

/** Lists what git would run. Then only the button goes on, and no key in a field. */
export function ConsentForm({
  programs,
  digest,
  action,
  onSubmit,
  onStale,
  onClose,
  children,
}: ConsentFormProps): ReactNode {
  const [skipsHooks, setSkipsHooks] = useState(false);
  const submit = useAction(async () => {
    const result = await onSubmit({ digest, runsHooks: !skipsHooks });
    if (!result.ok && result.code === 'changed') onStale();
    return result;
  });
  const runsAny = programs.some(({ kind }) => kind !== 'hook' || !skipsHooks);
  return (
    <Form onSubmit={() => !runsAny && submit.run()}>
      {children}
      {programs.length > 0 && (
        <Notice tone="warning">
          Git may run these with your own rights, outside any confinement. They can run what the errand wrote.
          <ul aria-label="What git may run" className={styles.list}>
            {programs.map(({ kind, name, detail }) => (
              <li key={`${name} ${detail}`}>
                {KINDS[kind]} <strong>{name}</strong>
                <Muted>
                  <code>{detail}</code>
                </Muted>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {programs.some(({ kind }) => kind === 'hook') && (
        <Checkbox label="Skip this repository’s hooks" checked={skipsHooks} onChange={setSkipsHooks} />
      )}
      {submit.failed && (
        <Notice tone="danger">
          <div className={styles.complaint}>{submit.failed.error}</div>
        </Notice>
      )}
      <Actions>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={submit.busy} onClick={() => submit.run()}>
          {runsAny ? `Run them and ${action.toLowerCase()}` : action}
        </Button>
      </Actions>
    </Form>
  );
}
