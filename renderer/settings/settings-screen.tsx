import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Parts } from '#renderer/app/parts.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Select, Switch } from '#renderer/ui/fields.tsx';
import { Card, Grow, Muted, Page, Row, Section } from '#renderer/ui/layout.tsx';
import type { Preferences } from '#shared/ipc/app.ts';
import { call } from '#shared/ipc/client.ts';
import { BackupsSection } from './backups-section.tsx';
import { DiagnosticsSection } from './diagnostics-section.tsx';
import { WorkspacesSection } from './workspaces-section.tsx';

const THEMES = [
  { value: 'system', label: 'Follow the system' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

const prefer = (change: Partial<Preferences>): Promise<void> => call('app.setPreferences', change);

export default function SettingsScreen(): ReactNode {
  const preferences = useMain('preferences');
  const { version, profile } = useMain('about');
  return (
    <Page title="Settings">
      <WorkspacesSection />
      <Section title="General">
        <Card>
          <Row>
            <Grow>Theme</Grow>
            <Select
              small
              aria-label="Theme"
              value={preferences.theme}
              options={THEMES}
              onChange={(theme) => prefer({ theme })}
            />
          </Row>
          <Switch
            label="Start at login"
            hint="Starts hidden in the tray."
            checked={preferences.startAtLogin}
            onChange={(startAtLogin) => prefer({ startAtLogin })}
          />
          <Switch
            label="Stay awake on mains power"
            hint="A sleeping computer cannot take errands. The screen can still turn off."
            checked={preferences.stayAwakeOnMains}
            onChange={(stayAwakeOnMains) => prefer({ stayAwakeOnMains })}
          />
        </Card>
      </Section>
      <Parts of={(feature) => feature.Settings} />
      <BackupsSection />
      <DiagnosticsSection />
      <Section title="About">
        <Card>
          <Row>
            <Grow>
              Worklyn Companion {version}
              <Muted>{profile}</Muted>
            </Grow>
            <Button small onClick={() => call('app.quit')}>
              Quit
            </Button>
          </Row>
        </Card>
      </Section>
    </Page>
  );
}
