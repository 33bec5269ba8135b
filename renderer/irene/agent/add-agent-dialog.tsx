import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { PrivateFileChoice } from '#renderer/settings/private-file-choice.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, Field, Form, Input, Select } from '#renderer/ui/fields.tsx';
import { Actions, Muted } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { FoundAgent } from '#shared/ipc/irene.ts';
import { agentRoute } from '#shared/irene/session-ref.ts';
import { closeAgentDialog, useAgentDialog } from '../agent-dialog-store.ts';
import { refreshSessions } from '../data/sessions.ts';

const WAYS = [
  { value: 'email', label: 'A code sent by email' },
  { value: 'key', label: 'A personal key that I paste' },
] as const;

export default function AddAgentDialog(): ReactNode {
  const { again } = useAgentDialog();
  const [found, setFound] = useState<FoundAgent | undefined>(again);
  return (
    <Dialog title={found ? `Connect to ${found.name}` : 'Add an Irene agent'} onClose={closeAgentDialog}>
      {found ? <SignInStep found={found} endUser={again?.endUser ?? ''} /> : <AddressStep onFound={setFound} />}
    </Dialog>
  );
}

function Footer({ label, busy, error }: { label: string; busy: boolean; error: string | undefined }): ReactNode {
  return (
    <>
      {error && <Notice tone="danger">{error}</Notice>}
      <Actions>
        <Button onClick={closeAgentDialog}>Cancel</Button>
        <Button type="submit" variant="primary" busy={busy}>
          {label}
        </Button>
      </Actions>
    </>
  );
}

function AddressStep({ onFound }: { onFound(found: FoundAgent): void }): ReactNode {
  const [values, setValues] = useState({ address: '', allowPlainHttp: false });
  const probe = useAction(async () => {
    const found = await call('irene.probe', values);
    if (found.ok) onFound(found.value);
    return found;
  });
  return (
    <Form onSubmit={probe.run}>
      <Field label="Address" hint="The agent says what it is called, and how to sign in.">
        <Input
          required
          placeholder="https://agent.example"
          value={values.address}
          onChange={({ target }) => setValues({ address: target.value, allowPlainHttp: false })}
        />
      </Field>
      {(probe.failed?.code === 'insecure' || values.allowPlainHttp) && (
        <Checkbox
          label="Allow unencrypted HTTP for this connection"
          hint="Others on the network could read your key and your conversations."
          checked={values.allowPlainHttp}
          onChange={(allowPlainHttp) => setValues({ ...values, allowPlainHttp })}
        />
      )}
      <Footer label="Continue" busy={probe.busy} error={probe.failed?.error} />
    </Form>
  );
}

function SignInStep({ found, endUser }: { found: FoundAgent; endUser: string }): ReactNode {
  const { url: address, allowPlainHttp, authMode } = found;
  const [chosen, setWay] = useState<'email' | 'key'>();
  const way = chosen ?? (authMode === 'users' ? 'email' : 'key');
  const [values, setValues] = useState({ key: '', endUser, email: '', code: '', privateFile: false });
  const [mailedTo, setMailedTo] = useState<string>();
  const needsMail = way === 'email' && mailedTo !== values.email;
  const bind = (
    name: 'key' | 'endUser' | 'email' | 'code',
  ): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: values[name],
    onChange: ({ target }) => setValues({ ...values, [name]: target.value }),
  });

  const submit = useAction(async () => {
    if (needsMail) {
      const mailed = await call('irene.emailCode', { address, allowPlainHttp, email: values.email });
      if (mailed.ok) setMailedTo(values.email);
      return mailed;
    }
    const added = await call('irene.add', {
      ...values,
      address,
      allowPlainHttp,
      emailed: way === 'email' ? values : undefined,
    });
    if (!added.ok) return added;
    closeAgentDialog();
    void refreshSessions(added.value.agentId);
    navigate(agentRoute(added.value.agentId));
    return added;
  });

  return (
    <Form onSubmit={submit.run}>
      <Muted>
        {authMode === 'open' ? `${address} needs no key. Anyone who can reach it acts as its owner.` : address}
      </Muted>
      {authMode === 'users' && (
        <Field label="Sign in with">
          <Select value={way} options={WAYS} onChange={setWay} />
        </Field>
      )}
      {way === 'email' && (
        <Field label="Email">
          <Input required autoFocus={!chosen} type="email" {...bind('email')} />
        </Field>
      )}
      {way === 'email' && !needsMail && (
        <Field label="Code" hint={`It was sent to ${mailedTo}.`}>
          <Input required autoFocus autoComplete="one-time-code" {...bind('code')} />
        </Field>
      )}
      {way === 'key' && authMode !== 'open' && (
        <Field label="Key">
          <Input required autoFocus={!chosen} type="password" {...bind('key')} />
        </Field>
      )}
      {authMode === 'key' && (
        <Field label="End user" hint="Optional. Each end user of a key has sessions and files of their own.">
          <Input {...bind('endUser')} />
        </Field>
      )}
      {authMode !== 'open' && (
        <PrivateFileChoice
          checked={values.privateFile}
          onChange={(privateFile) => setValues({ ...values, privateFile })}
        />
      )}
      <Footer label={needsMail ? 'Send the code' : 'Connect'} busy={submit.busy} error={submit.failed?.error} />
    </Form>
  );
}
