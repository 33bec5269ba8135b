import { range } from 'es-toolkit';
import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Field, Input, Select, Switch } from '#renderer/ui/fields.tsx';
import { Card, Grow, Muted, Page, Row, Section } from '#renderer/ui/layout.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { MAX_CONCURRENCY, MAX_NAME_CHARACTERS } from '#shared/ipc/errands.ts';
import { changeComputer } from '../actions.ts';
import styles from '../errands.module.css';
import { computerSections } from '../run-actions.ts';
import { AgentsSection } from './agents-section.tsx';
import { FoldersSection, TrustedSection } from './folders-section.tsx';
import { OptionsDialog } from './options-dialog.tsx';
import { OptionsSection } from './options-section.tsx';

const CONCURRENCY_OPTIONS = range(1, MAX_CONCURRENCY + 1).map((count) => ({ value: `${count}`, label: `${count}` }));

function rename(field: HTMLInputElement): void {
  if (field.value.trim()) void changeComputer({ name: field.value });
  else field.value = field.defaultValue;
}

function RunningSection(): ReactNode {
  const { name, paused, askFirst, concurrency } = useMain('computer').settings;
  return (
    <Card>
      <div className={styles.choices}>
        <Field label="Name" hint="How your other devices list it.">
          <Input
            defaultValue={name}
            maxLength={MAX_NAME_CHARACTERS}
            onBlur={(event) => rename(event.target)}
            onKeyDown={(event) => event.key === 'Enter' && rename(event.currentTarget)}
          />
        </Field>
        <Field label="Agents at a time" hint="Errands and local Irene sessions together, and never two in one folder.">
          <Select
            value={`${concurrency}`}
            options={CONCURRENCY_OPTIONS}
            onChange={(count) => changeComputer({ concurrency: Number(count) })}
          />
        </Field>
      </div>
      <Switch
        label="Pause errands"
        hint="Running errands go on. A new one fails after 30 seconds, unless you resume."
        checked={paused}
        onChange={(checked) => changeComputer({ paused: checked })}
      />
      <Switch
        label="Ask before each run"
        hint="An errand that nobody answers fails after 2 minutes."
        checked={askFirst}
        onChange={(checked) => changeComputer({ askFirst: checked })}
      />
    </Card>
  );
}

function ReachSection(): ReactNode {
  const { devices } = useMain('computer');
  return (
    <Section title="Takes errands from">
      <Card>
        {useMain('workspaces').all.map(({ id, label }) => {
          const { live, problem } = devices[id] ?? {};
          return (
            <Row key={id}>
              <Grow>
                {label}
                <Muted>{problem ?? <code>{devices[id]?.id}</code>}</Muted>
              </Grow>
              {live ? (
                <Badge tone="success">Live</Badge>
              ) : (
                <Badge tone="warning">{problem ? 'Offline' : 'Connecting'}</Badge>
              )}
            </Row>
          );
        })}
      </Card>
    </Section>
  );
}

export default function ComputerScreen(): ReactNode {
  const [opened, setOpened] = useState<string>();
  return (
    <Page title="This computer">
      <RunningSection />
      <AgentsSection />
      <FoldersSection onOptions={setOpened} />
      <OptionsSection onOpen={setOpened} />
      {[...computerSections].map(([name, Added]) => (
        <Added key={name} />
      ))}
      <TrustedSection />
      <ReachSection />
      {opened && <OptionsDialog path={opened} onClose={() => setOpened(undefined)} />}
    </Page>
  );
}
