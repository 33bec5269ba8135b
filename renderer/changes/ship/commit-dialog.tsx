import { type ReactNode, useState } from 'react';
import { Checkbox, Field, Textarea } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Muted } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { call } from '#shared/ipc/client.ts';
import type { CommitPlan, Consent, ConversationId } from '#shared/ipc/ship.ts';
import type { Result } from '#shared/result.ts';
import { ConsentForm, PlannedDialog } from './planned-dialog.tsx';
import styles from './ship.module.css';

const LISTED_FILES = 500;

interface CommitDialogProps {
  id: ConversationId;
  onPush(): void;
  onClose(): void;
}

function CommitForm({
  id,
  plan,
  onPush,
  onClose,
  onStale,
}: CommitDialogProps & { plan: CommitPlan; onStale(): void }): ReactNode {
  const { files, branch } = plan;
  const [message, setMessage] = useState(plan.message);
  const [chosen, setChosen] = useState(() => new Set(files.flatMap(({ path, isErrands }) => (isErrands ? path : []))));
  const paths = files.flatMap(({ path }) => (chosen.has(path) ? path : []));
  const choose = (path: string): void => setChosen(chosen.symmetricDifference(new Set([path])));
  if (files.length === 0) return <Notice>Everything here is committed.</Notice>;

  async function commit(consent: Consent): Promise<Result<string>> {
    const made = await call('ship.commit', { ...id, ...consent, paths, message });
    if (!made.ok) return made;
    onClose();
    toast(`Committed ${plural(paths.length, 'file')} as ${made.value}.`, { action: { label: 'Push…', run: onPush } });
    return made;
  }

  return (
    <ConsentForm {...plan} action="Commit" onSubmit={commit} onStale={onStale} onClose={onClose}>
      <Checkbox
        label={`All files (${paths.length} of ${files.length} chosen)`}
        hint="Each file is committed whole, as it is now. Whatever else you have staged stays staged."
        checked={paths.length === files.length}
        onChange={(isOn) => setChosen(new Set(isOn ? files.map(({ path }) => path) : []))}
      />
      <ul aria-label="Files to commit" className={styles.list}>
        {files.slice(0, LISTED_FILES).map(({ path, status }) => (
          <li key={path}>
            <Checkbox label={`${path} (${status})`} checked={chosen.has(path)} onChange={() => choose(path)} />
          </li>
        ))}
      </ul>
      {files.length > LISTED_FILES && <Muted>And {plural(files.length - LISTED_FILES, 'more file')}.</Muted>}
      <Field label="Commit message" hint={branch ? `On the branch ${branch}.` : 'No branch is checked out.'}>
        <Textarea autoFocus submitOn="mod-enter" value={message} onChange={(event) => setMessage(event.target.value)} />
      </Field>
    </ConsentForm>
  );
}

export function CommitDialog(props: CommitDialogProps): ReactNode {
  return (
    <PlannedDialog title="Commit" read={() => call('ship.planCommit', props.id)} onClose={props.onClose}>
      {(plan, readAgain) => <CommitForm {...props} plan={plan} onStale={readAgain} />}
    </PlannedDialog>
  );
}
