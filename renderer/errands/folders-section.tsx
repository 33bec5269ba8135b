import { Folder, FolderOpen, House, ShieldAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Form, Input, Select } from '#renderer/ui/fields.tsx';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { type AccessLevel, accessLevelSchema } from '#shared/agents/agent.ts';
import { call } from '#shared/ipc/client.ts';
import type { AllowedFolder } from '#shared/ipc/errands.ts';
import { toastFailure } from './actions.ts';
import styles from './errands.module.css';
import { ACCESS_LABELS } from './wording.ts';

const ACCESS_OPTIONS = accessLevelSchema.options.map((value) => ({ value, label: ACCESS_LABELS[value] }));

function FolderRow({ path, access }: AllowedFolder): ReactNode {
  const { home } = useMain('computer');
  const change = (level?: AccessLevel): Promise<void> =>
    toastFailure(call('computer.changeFolder', { path, access: level }));
  return (
    <Row>
      {path === home ? <House /> : <Folder />}
      <Grow>
        {path}
        {path === home && <Muted>Inside it, never home itself</Muted>}
      </Grow>
      <Select
        small
        className={styles.fitted}
        aria-label={`Access to ${path}`}
        value={access}
        options={ACCESS_OPTIONS}
        onChange={change}
      />
      <IconButton small icon={X} label={`Remove ${path}`} onClick={() => change()} />
    </Row>
  );
}

export function FoldersSection(): ReactNode {
  const { folders } = useMain('computer').settings;
  const [typed, setTyped] = useState('');
  const add = useAction(async (path?: string) => {
    const added = await call('computer.allowFolder', { path });
    if (added.ok) setTyped('');
    return added;
  });
  return (
    <Section
      title="Allowed folders"
      hint="Errands run in these and below them, except in hidden and application-data folders. The closest entry sets the access."
    >
      <Card>
        {folders.map((folder) => (
          <FolderRow key={folder.path} {...folder} />
        ))}
        {folders.length === 0 && <Muted>No folder is allowed, so every errand is refused. Add one below.</Muted>}
        <Form onSubmit={() => add.run(typed.trim() ? typed : undefined)}>
          <Row>
            <Input
              aria-label="Folder to allow"
              placeholder="~/Projects"
              spellCheck={false}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            <Button type="submit" icon={typed.trim() ? undefined : FolderOpen}>
              {typed.trim() ? 'Allow' : 'Choose…'}
            </Button>
          </Row>
        </Form>
      </Card>
      {add.failed && <Notice tone="danger">{add.failed.error}</Notice>}
    </Section>
  );
}

export function TrustedSection(): ReactNode {
  const { trusted } = useMain('computer').settings;
  if (trusted.length === 0) return null;
  return (
    <Section title="Trusted folders" hint="Agents may follow the plugins, settings and links in these folders.">
      <Card>
        {trusted.map((path) => (
          <Row key={path}>
            <ShieldAlert />
            <Grow>{path}</Grow>
            <IconButton
              small
              icon={X}
              label={`Stop trusting ${path}`}
              onClick={() => toastFailure(call('computer.distrustFolder', { path }))}
            />
          </Row>
        ))}
      </Card>
    </Section>
  );
}
