import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Badge, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { Check } from '#shared/ipc/app.ts';
import { call } from '#shared/ipc/client.ts';

export function DiagnosticsSection(): ReactNode {
  const [checks, setChecks] = useState<Check[]>();
  const diagnose = useAction(() => call('app.diagnose').then(setChecks));
  const actions = (
    <>
      <Button small onClick={() => call('app.showLogs')}>
        Show logs
      </Button>
      <Button small busy={diagnose.busy} onClick={() => diagnose.run()}>
        Run checks
      </Button>
    </>
  );
  return (
    <Section
      title="Diagnostics"
      hint="Checks the server, clock, streams, agents, keyring, disk and stored data."
      actions={actions}
    >
      {diagnose.failed && <Notice tone="danger">{diagnose.failed.error}</Notice>}
      {checks && (
        <Card>
          {checks.map(({ name, ok, detail, remedy }) => (
            <Row key={`${name} ${detail}`}>
              <Grow>
                {name}
                <Muted>{detail}</Muted>
                {!ok && remedy}
              </Grow>
              <Badge tone={ok ? 'success' : 'warning'}>{ok ? 'OK' : 'Needs attention'}</Badge>
            </Row>
          ))}
        </Card>
      )}
    </Section>
  );
}
