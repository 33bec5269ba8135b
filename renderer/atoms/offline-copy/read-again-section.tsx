import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { useReplica, useReplicaStatus } from '../use-replica.ts';

export default function ReadAgainSection(): ReactNode {
  const replica = useReplica();
  const { atoms, setAside, isRereading } = useReplicaStatus((whole) => whole);
  const readAgain = useAction(async () => {
    const begun = await replica.readAgain();
    if (begun.ok) toast('Reading everything again.');
    return begun;
  });
  return (
    <Section
      title="Offline copy"
      hint="If it seems to differ from the server, read it again. Your unsent changes are kept."
    >
      <Card>
        <Row>
          <Grow>
            {plural(atoms, 'item')} on this computer
            {setAside > 0 && <Muted>Left out: {plural(setAside, 'malformed item')} from the server</Muted>}
          </Grow>
          <Button small busy={readAgain.busy || isRereading} onClick={readAgain.run}>
            Read everything again
          </Button>
        </Row>
      </Card>
      {readAgain.failed && <Notice tone="danger">{readAgain.failed.error}</Notice>}
    </Section>
  );
}
