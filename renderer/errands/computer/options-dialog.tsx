import { without } from 'es-toolkit';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Switch } from '#renderer/ui/fields.tsx';
import { Card, Grow, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toastFailure } from '../actions.ts';
import { folderSections } from '../run-actions.ts';
import { AddField } from './add-field.tsx';
import { ExtensionsSection } from './extensions-section.tsx';
import { changeList, useFolderOptions } from './folder-options.ts';

const LISTS = {
  paths: {
    title: 'More paths',
    hint: 'Commands here, and in the folders inside, may also read these.',
    field: { label: 'Path to add', placeholder: '~/sdk', action: 'Add path' },
  },
  variables: {
    title: 'Variables',
    hint: 'Commands get no variable that holds a credential, except those named here.',
    field: { label: 'Variable to add', placeholder: 'NPM_TOKEN', action: 'Add variable' },
  },
};

function ListSection({ path, list }: { path: string; list: keyof typeof LISTS }): ReactNode {
  const { title, hint, field } = LISTS[list];
  return (
    <Section title={title} hint={hint}>
      <Card>
        {useFolderOptions(path)?.[list].map((entry) => (
          <Row key={entry}>
            <Grow>
              <code>{entry}</code>
            </Grow>
            <IconButton
              small
              icon={X}
              label={`Remove ${entry}`}
              onClick={() => toastFailure(changeList(path, list, (now) => without(now, entry)))}
            />
          </Row>
        ))}
        <AddField {...field} onAdd={(typed = '') => changeList(path, list, (now) => [...now, typed])} />
      </Card>
    </Section>
  );
}

function AddedAgentsSection({ path }: { path: string }): ReactNode {
  const { customAgents } = useMain('computer').settings;
  const allowed = useFolderOptions(path)?.customAgents ?? [];
  if (customAgents.length === 0) return null;
  return (
    <Section title="Added agents">
      <Notice tone="warning">
        The app cannot vouch for an agent that you added. It runs with your own rights, and can ignore the folder’s
        access: it may read, change and send anything that you can.
      </Notice>
      {customAgents.map(({ id, label }) => (
        <Switch
          key={id}
          label={`Allow ${label} here and in the folders inside`}
          checked={allowed.includes(id)}
          onChange={(isOn) =>
            toastFailure(changeList(path, 'customAgents', (now) => [...without(now, id), ...(isOn ? [id] : [])]))
          }
        />
      ))}
    </Section>
  );
}

export function OptionsDialog({ path, onClose }: { path: string; onClose(): void }): ReactNode {
  return (
    <Dialog wide title={`Options for ${path}`} onClose={onClose}>
      <ListSection path={path} list="paths" />
      <ListSection path={path} list="variables" />
      {[...folderSections].map(([name, Added]) => (
        <Added key={name} path={path} />
      ))}
      <ExtensionsSection path={path} />
      <AddedAgentsSection path={path} />
    </Dialog>
  );
}
