import { type ReactNode, useEffect, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox, Field, Form, Input, Select } from '#renderer/ui/fields.tsx';
import { Actions } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import { showAccountDialog } from './account-dialog-store.ts';
import { PrivateFileChoice } from './private-file-choice.tsx';

const METHODS = [
  { value: 'token', label: 'A token that I paste' },
  { value: 'link', label: 'A link in my browser' },
] as const;

/** `again` is the account whose sign-in has lapsed. */
export function SignInForm({ again, onCancel }: { again?: WorkspaceSummary; onCancel(): void }): ReactNode {
  const [method, setMethod] = useState<'token' | 'link'>('token');
  const [values, setValues] = useState({
    url: again?.url ?? '',
    appId: again?.appId ?? '',
    token: '',
    signInUrl: '',
    allowPlainHttp: again?.allowPlainHttp ?? false,
    privateFile: again?.tokenPlace === 'file',
  });
  const change = (changed: Partial<typeof values>): void => setValues({ ...values, ...changed });

  const signIn = useAction(async () => {
    const signedIn = await call(method === 'token' ? 'workspaces.signIn' : 'workspaces.signInByLink', values);
    if (signedIn.ok) showAccountDialog(again ? undefined : { kind: 'keepReachable', workspaceId: signedIn.value });
    return signedIn;
  });
  useEffect(() => () => void call('workspaces.cancelLink'), []);

  return (
    <Form onSubmit={signIn.run}>
      <Field label="Server address">
        <Input
          required
          autoFocus={!again}
          placeholder="https://worklyn.example"
          value={values.url}
          // Consent to plain HTTP is for one address.
          onChange={({ target }) => change({ url: target.value, allowPlainHttp: false })}
        />
      </Field>
      <Field label="App id">
        <Input value={values.appId} onChange={({ target }) => change({ appId: target.value })} />
      </Field>
      <Field label="Sign in with">
        <Select value={method} options={METHODS} onChange={setMethod} disabled={signIn.busy} />
      </Field>
      {method === 'token' ? (
        <Field label="Token">
          <Input
            required
            type="password"
            data-autofocus={again && true}
            value={values.token}
            onChange={({ target }) => change({ token: target.value })}
          />
        </Field>
      ) : (
        <Field label="Sign-in service" hint="Leave it empty if the server itself handles sign-in.">
          <Input
            value={values.signInUrl}
            onChange={({ target }) => change({ signInUrl: target.value, allowPlainHttp: false })}
          />
        </Field>
      )}
      <PrivateFileChoice checked={values.privateFile} onChange={(privateFile) => change({ privateFile })} />
      {signIn.failed && <Notice tone="danger">{signIn.failed.error}</Notice>}
      {(signIn.failed?.code === 'plainHttp' || values.allowPlainHttp) && (
        <Checkbox
          label="Allow unencrypted HTTP for this connection"
          checked={values.allowPlainHttp}
          onChange={(allowPlainHttp) => change({ allowPlainHttp })}
        />
      )}
      {signIn.busy && method === 'link' && <Notice>Approve this computer in your browser.</Notice>}
      <Actions>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={signIn.busy}>
          Sign in
        </Button>
      </Actions>
    </Form>
  );
}
