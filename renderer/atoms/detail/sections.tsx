import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { joinContainer } from '../edit/actions.ts';
import { QuickAdd } from '../edit/composer.tsx';
import { type Change, creation } from '../edit/patches.ts';
import { contactKindOf } from '../model/metadata.ts';
import { CREATABLE_TYPES, FILE_TYPES } from '../model/types.ts';
import { AtomPicker } from '../search/atom-picker.tsx';
import { useReplica } from '../use-replica.ts';
import { Related } from './related.tsx';

const IN_ORDER_MADE = { sort: 'created', isLatestLast: true, limit: 50 } as const;

/** Nothing for a viewer, whose empty sections are then left out. */
function adder(holder: Atom, label: string, type: string, changeFor: (name: string) => Change): ReactNode {
  if (!canWrite(holder.role)) return undefined;
  return (
    <QuickAdd label={label} draftName={`${holder.id}/${type}`} toEdit={(name) => creation(type, changeFor(name))} />
  );
}

function AddMember({ to }: { to: Atom }): ReactNode {
  const replica = useReplica();
  const [isPicking, setPicking] = useState(false);
  return (
    <>
      <Button small variant="ghost" icon={Plus} onClick={() => setPicking(true)}>
        Add a member
      </Button>
      {isPicking && (
        <AtomPicker
          title="Add a member"
          types={[...CREATABLE_TYPES, ...FILE_TYPES, 'link', 'event']}
          accepts={({ id, parents }) => id !== to.id && !parents?.includes(to.id)}
          onPick={(member) => joinContainer(replica, member, to)}
          onClose={() => setPicking(false)}
        />
      )}
    </>
  );
}

/** Messages have the thread. */
function Inside({ atom, except = [] }: { atom: Atom; except?: string[] }): ReactNode {
  return <Related title="Inside" of={atom} by="children" exceptTypes={['message', ...except]} />;
}

function TaskSections({ task }: { task: Atom }): ReactNode {
  return (
    <>
      <Related title="Subtasks" of={task} by="children" types={['task']} {...IN_ORDER_MADE}>
        {adder(task, 'Add a subtask', 'task', (name) => ({ set: { name, parent: task.id, status: 'todo' } }))}
      </Related>
      <Inside atom={task} except={['task']} />
      <Related title="Members" of={task} by="members" />
    </>
  );
}

function ProjectSections({ project }: { project: Atom }): ReactNode {
  const join = [project.id];
  return (
    <>
      <Related title="Tasks" of={project} by="members" types={['task']} {...IN_ORDER_MADE}>
        {adder(project, 'Add a task', 'task', (name) => ({ set: { name, status: 'todo' }, join }))}
      </Related>
      <Related title="Notes" of={project} by="members" types={['note']} {...IN_ORDER_MADE}>
        {adder(project, 'Add a note', 'note', (name) => ({ set: { name }, join }))}
      </Related>
      <Related
        title="People and other members"
        of={project}
        by="members"
        exceptTypes={['task', 'note']}
        actions={canWrite(project.role) && <AddMember to={project} />}
      />
      <Inside atom={project} />
    </>
  );
}

function PersonSections({ person }: { person: Atom }): ReactNode {
  const contact = (name: string): Change => {
    const kind = contactKindOf(name);
    return { set: { name, parent: person.id, ...(kind && { 'metadata.kind': kind }) } };
  };
  return (
    <>
      <Related title="Contacts" of={person} by="children" types={['contact']} {...IN_ORDER_MADE}>
        {adder(person, 'Add an email address or a phone number', 'contact', contact)}
      </Related>
      <Related title="Linked contacts" of={person} by="members" />
      <Inside atom={person} except={['contact']} />
    </>
  );
}

/** What is under an atom or in it, arranged for its type. */
export function Sections({ atom }: { atom: Atom }): ReactNode {
  if (atom.type === 'task') return <TaskSections task={atom} />;
  if (atom.type === 'project') return <ProjectSections project={atom} />;
  if (atom.type === 'person') return <PersonSections person={atom} />;
  return (
    <>
      <Related title="Members" of={atom} by="members" />
      <Inside atom={atom} />
    </>
  );
}
