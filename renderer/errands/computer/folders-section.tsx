import { Folder, House, Settings2, ShieldAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { type AccessLevel, accessLevelSchema } from '#shared/agents/agent.ts';
import { call } from '#shared/ipc/client.ts';
import type { AllowedFolder } from '#shared/ipc/errands.ts';
import { toastFailure } from '../actions.ts';
import styles from '../errands.module.css';
import { ACCESS_LABELS } from '../wording.ts';
import { AddField } from './add-field.tsx';

const ACCESS_OPTIONS = accessLevelSchema.options.map((value) => ({ value, label: ACCESS_LABELS[value] }));

interface FoldersProps {
  onOptions(path: string): void;
}

function FolderRow({ path, access, onOptions }: AllowedFolder & FoldersProps): ReactNode {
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
      <IconButton small icon={Settings2} label={`Options for ${path}`} onClick={() => onOptions(path)} />
      <IconButton small icon={X} label={`Remove ${path}`} onClick={() => change()} />
    </Row>
  );
}

export function FoldersSection({ onOptions }: FoldersProps): ReactNode {
  const { folders } = useMain('computer').settings;
  return (
    <Section
      title="Allowed folders"
      hint="Errands run in these and below them, except in hidden and application-data folders. The closest entry sets the access."
    >
      <Card>
        {folders.map((folder) => (
          <FolderRow key={folder.path} {...folder} onOptions={onOptions} />
        ))}
        {folders.length === 0 && <Muted>No folder is allowed, so every errand is refused. Add one below.</Muted>}
        <AddField
          canChoose
          label="Folder to allow"
          placeholder="~/Projects"
          action="Allow"
          onAdd={(path) => call('computer.allowFolder', { path })}
        />
      </Card>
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
