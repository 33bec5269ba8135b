import { xor } from 'es-toolkit';
import { ShieldAlert, ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Actions, Muted, Stack } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import type { IreneMessage } from '#shared/ipc/irene.ts';
import { clientFor } from '../data/client.ts';
import styles from './session.module.css';

export type TurnOptions = Pick<IreneMessage, 'approveAll' | 'approveTools' | 'unattended'>;

interface OptionsProps {
  agentId: string;
  options: TurnOptions;
  onChange(options: TurnOptions): void;
}

export function TurnOptionsButton(props: OptionsProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { approveAll, approveTools, unattended } = props.options;
  const approved = approveAll
    ? 'All tools approved'
    : approveTools && `${plural(approveTools.length, 'tool')} approved`;
  const summary = [approved, unattended && 'Unattended'].filter(Boolean).join(', ');
  return (
    <>
      <Button
        small
        variant={summary ? 'secondary' : 'ghost'}
        icon={summary ? ShieldAlert : ShieldCheck}
        onClick={() => setOpen(true)}
      >
        {summary || 'Ask before tools run'}
      </Button>
      {isOpen && (
        <Dialog title="Approvals for the next message" onClose={() => setOpen(false)}>
          <Choices {...props} />
          <Actions>
            <Button variant="primary" onClick={() => setOpen(false)}>
              Done
            </Button>
          </Actions>
        </Dialog>
      )}
    </>
  );
}

function Choices({ agentId, options, onChange }: OptionsProps): ReactNode {
  const { value: tools } = useRead(['irene-tools', agentId], () => clientFor(agentId).tools());
  if (!tools) return <Loading />;
  if (!tools.ok) return <Notice tone="danger">{tools.error}</Notice>;
  const gated = tools.value.filter((tool) => tool.gated);
  const { approveAll, approveTools = [], unattended } = options;

  function toggle(name: string): void {
    const chosen = xor(approveTools, [name]);
    onChange({ unattended, approveTools: chosen.length > 0 ? chosen : undefined });
  }

  return (
    <>
      <Muted>
        {gated.length > 0
          ? 'What you tick runs without asking, for one turn only.'
          : 'This agent lists no tool that needs approval.'}
      </Muted>
      <Checkbox
        label="Approve every tool"
        checked={Boolean(approveAll)}
        onChange={(checked) => onChange({ unattended, approveAll: checked || undefined })}
      />
      <Stack className={styles.tools}>
        {gated.map(({ name, description }) => (
          <Checkbox
            key={name}
            label={name}
            hint={description}
            disabled={approveAll}
            checked={approveAll || approveTools.includes(name)}
            onChange={() => toggle(name)}
          />
        ))}
      </Stack>
      <Checkbox
        label="Run unattended"
        hint="The agent never stops to ask. Its own policy allows, denies or parks each other tool, and the reply comes whole."
        checked={Boolean(unattended)}
        onChange={(checked) => onChange({ ...options, unattended: checked || undefined })}
      />
    </>
  );
}
