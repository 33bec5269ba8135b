import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Field, Form, Input, Textarea } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Actions } from '#renderer/ui/layout.tsx';
import { ExternalLink } from '#renderer/ui/markdown/links.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { Consent, ConversationId, PullRequest, PushPlan } from '#shared/ipc/ship.ts';
import type { Result } from '#shared/result.ts';
import { ConsentForm, PlannedDialog } from './planned-dialog.tsx';
import styles from './ship.module.css';

function PullRequestForm({ id, suggested }: { id: ConversationId; suggested: PullRequest }): ReactNode {
  const [request, setRequest] = useState(suggested);
  const [address, setAddress] = useState<string>();
  const open = useAction(async () => {
    const opened = await call('ship.openPullRequest', { ...id, ...request });
    if (opened.ok) setAddress(opened.value);
    return opened;
  });
  if (address !== undefined) {
    return (
      <Notice tone="success">
        The pull request is open: <ExternalLink href={address}>{address}</ExternalLink>
      </Notice>
    );
  }
  return (
    <Form onSubmit={open.run}>
      <Field label="Title">
        <Input
          autoFocus
          value={request.title}
          onChange={(event) => setRequest({ ...request, title: event.target.value })}
        />
      </Field>
      <Field label="Description">
        <Textarea value={request.body} onChange={(event) => setRequest({ ...request, body: event.target.value })} />
      </Field>
      {open.failed && (
        <Notice tone="danger">
          <div className={styles.complaint}>{open.failed.error}</div>
        </Notice>
      )}
      <Actions>
        <Button type="submit" variant="primary" busy={open.busy}>
          Open a pull request
        </Button>
      </Actions>
    </Form>
  );
}

interface PushDialogProps {
  id: ConversationId;
  onClose(): void;
}

function PushForm({ id, plan, onClose, onStale }: PushDialogProps & { plan: PushPlan; onStale(): void }): ReactNode {
  const { branch, remote, addresses, commits, commitCount, pullRequest, digest } = plan;
  const [isPushed, setPushed] = useState(false);

  async function push(consent: Consent): Promise<Result> {
    const pushed = await call('ship.push', { ...id, ...consent });
    setPushed(pushed.ok);
    return pushed;
  }

  if (isPushed) {
    return (
      <>
        <Notice tone="success">
          {branch} is pushed to {remote}.
        </Notice>
        {pullRequest && <PullRequestForm id={id} suggested={{ ...pullRequest, digest }} />}
      </>
    );
  }
  return (
    <ConsentForm {...plan} action="Push" onSubmit={push} onStale={onStale} onClose={onClose}>
      <p>
        The branch <strong>{branch}</strong> goes to {remote}, at <code>{addresses.join(', ')}</code>, with{' '}
        {plural(commitCount, 'new commit')}.
      </p>
      <ul aria-label="Commits to push" className={styles.list}>
        {[...new Set(commits)].map((subject) => (
          <li key={subject}>{subject}</li>
        ))}
      </ul>
    </ConsentForm>
  );
}

export function PushDialog(props: PushDialogProps): ReactNode {
  return (
    <PlannedDialog title="Push" read={() => call('ship.planPush', props.id)} onClose={props.onClose}>
      {(plan, readAgain) => <PushForm {...props} plan={plan} onStale={readAgain} />}
    </PlannedDialog>
  );
}
