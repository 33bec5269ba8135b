import { CalendarCheck, Layers, type LucideIcon, Share2 } from 'lucide-react';
import type { CalendarDay, ListQuery, ListSource } from '#renderer/replica/api.ts';
import { iconOf } from '../model/icons.ts';
import { CONVERSATION_TYPES, type CreatableType, FILE_TYPES } from '../model/types.ts';

export type Sort = NonNullable<ListQuery['sort']>;

export interface ListDefinition {
  /** Its part of the route. */
  name: string;
  title: string;
  icon: LucideIcon;
  /** Pressed after G, it opens the list. */
  key?: string;
  source?(today: CalendarDay): ListSource;
  types?: readonly string[];
  sort?: Sort;
  /** What is finished is hidden until the user asks for it. */
  startsOpen?: boolean;
  creates?: CreatableType;
  /** A heading, and what to do next. */
  empty: [string, string];
}

export const LISTS: readonly ListDefinition[] = [
  {
    name: 'today',
    title: 'Today',
    icon: CalendarCheck,
    key: 'd',
    source: (by) => ({ kind: 'due', by }),
    sort: 'due',
    startsOpen: true,
    creates: 'task',
    empty: ['Nothing is due', 'Tasks that are due today or overdue show here.'],
  },
  {
    name: 'tasks',
    title: 'Tasks',
    icon: iconOf('task'),
    key: 't',
    types: ['task'],
    sort: 'created',
    startsOpen: true,
    creates: 'task',
    empty: ['No open tasks', 'Press C anywhere to add one.'],
  },
  {
    name: 'notes',
    title: 'Notes',
    icon: iconOf('note'),
    key: 'n',
    types: ['note'],
    creates: 'note',
    empty: ['No notes yet', 'Notes are written in Markdown, and work offline.'],
  },
  {
    name: 'projects',
    title: 'Projects',
    icon: iconOf('project'),
    key: 'p',
    types: ['project'],
    creates: 'project',
    empty: ['No projects yet', 'A project gathers tasks, notes and people.'],
  },
  {
    name: 'people',
    title: 'People',
    icon: iconOf('person'),
    key: 'e',
    types: ['person'],
    sort: 'name',
    creates: 'person',
    empty: ['No people yet', 'Add someone, with their email addresses and phone numbers.'],
  },
  {
    name: 'conversations',
    title: 'Conversations',
    icon: iconOf('room'),
    key: 'c',
    types: CONVERSATION_TYPES,
    empty: ['No conversations yet', 'Send a message with quick capture, and its room shows here.'],
  },
  {
    name: 'files',
    title: 'Files',
    icon: iconOf('file'),
    key: 'f',
    types: FILE_TYPES,
    empty: ['No files yet', 'Drop a file on a task, a note or a project to attach it.'],
  },
  {
    name: 'shared',
    title: 'Shared with me',
    icon: Share2,
    key: 's',
    source: () => ({ kind: 'shared' }),
    empty: ['Nothing is shared with you', 'If someone sent you an invite link, accept it here.'],
  },
  {
    name: 'all',
    title: 'All',
    icon: Layers,
    key: 'a',
    creates: 'task',
    empty: ['This workspace is empty', 'Start with a task or a note.'],
  },
];

/** The list where atoms of this type are at home. */
export function listFor(type: string): Pick<ListDefinition, 'name' | 'title'> {
  return LISTS.find(({ types }) => types?.includes(type)) ?? { name: 'all', title: 'All' };
}
