import { union } from 'es-toolkit';
import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AtomDetail } from '#renderer/replica/api.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { useShortcut } from '#renderer/ui/keyboard.ts';
import { Muted } from '#renderer/ui/layout.tsx';
import { type Atom, CONTAINER_TYPES, canWrite, dueDateOf } from '#shared/worklyn/atom.ts';
import { joinContainer, leaveContainer, toggleDone } from '../edit/actions.ts';
import { DueField } from '../edit/due-field.tsx';
import { changeTo, setting } from '../edit/patches.ts';
import { save } from '../edit/save.ts';
import { DueBadge } from '../list/atom-row.tsx';
import { statusLabel, TASK_STATUSES } from '../model/status.ts';
import { inWords, titleOf } from '../model/title.ts';
import { AtomPicker } from '../search/atom-picker.tsx';
import { useReplica } from '../use-replica.ts';
import { abilitiesOf } from './abilities.ts';
import { AtomLink } from './atom-link.tsx';
import styles from './detail.module.css';

export function Property({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function TaskFields({ task }: { task: Atom }): ReactNode {
  const replica = useReplica();
  const set = (path: string, value: unknown): Promise<boolean> => save(replica, changeTo(task, setting(path, value)));
  const status = task.status ?? '';
  useShortcut('x', () => toggleDone(replica, task));
  return (
    <>
      <Property name="Status">
        <Select
          small
          aria-label="Status"
          value={status}
          options={union<string>(TASK_STATUSES, [status]).map((value) => ({ value, label: statusLabel(value) }))}
          onChange={(value) => set('status', value)}
        />
      </Property>
      <Property name="Due">
        <DueField value={dueDateOf(task)} onChange={(due) => set('metadata.dueDate', due)} />
      </Property>
    </>
  );
}

function StateFacts({ atom }: { atom: Atom }): ReactNode {
  return (
    <>
      {atom.status && <Property name="Status">{statusLabel(atom.status)}</Property>}
      {dueDateOf(atom) && (
        <Property name="Due">
          <DueBadge atom={atom} />
        </Property>
      )}
    </>
  );
}

function Containers({ detail: { atom, containers } }: { detail: AtomDetail }): ReactNode {
  const replica = useReplica();
  const [isPicking, setPicking] = useState(false);
  const canFile = abilitiesOf(atom).file;
  useShortcut('p', () => setPicking(canFile));
  if (!canFile && containers.length === 0) return null;
  return (
    <Property name="Member of">
      {containers.map((container) => (
        <AtomLink key={container.id} atom={container}>
          {canWrite(atom.role) && canWrite(container.role) && (
            <IconButton
              small
              icon={X}
              label={`Leave ${titleOf(container)}`}
              onClick={() => leaveContainer(replica, atom, container)}
            />
          )}
        </AtomLink>
      ))}
      {canFile && (
        <Button small variant="ghost" icon={Plus} onClick={() => setPicking(true)}>
          Add to…
        </Button>
      )}
      {isPicking && (
        <AtomPicker
          title="Add to a project or another container"
          types={[...CONTAINER_TYPES]}
          accepts={({ id }) => id !== atom.id && !atom.parents?.includes(id)}
          onPick={(container) => joinContainer(replica, atom, container)}
          onClose={() => setPicking(false)}
        />
      )}
    </Property>
  );
}

export function Properties({ detail }: { detail: AtomDetail }): ReactNode {
  const { atom, references } = detail;
  return (
    <dl className={styles.properties}>
      {atom.type === 'task' && canWrite(atom.role) ? <TaskFields task={atom} /> : <StateFacts atom={atom} />}
      <Containers detail={detail} />
      {Object.keys(atom.refs ?? {}).map((name) => {
        const target = Object.hasOwn(references, name) && references[name];
        return (
          <Property key={name} name={inWords(name)}>
            {target ? <AtomLink atom={target} /> : <Muted>Something that you cannot open</Muted>}
          </Property>
        );
      })}
    </dl>
  );
}
