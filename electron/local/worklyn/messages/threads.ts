import { createAccess, writableAtom } from '../atoms/access.ts';
import { type AtomRow, findRow, type OwnedAtom, ROW_COLUMNS } from '../atoms/store.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';
import { listedAtoms, type Recipients, type Sender } from './recipients.ts';

/** The account's own rooms and tasks whose `refs.with` is this person or operator. */
export function threadsWith(backend: Backend, partner: OwnedAtom): OwnedAtom[] {
  const sql = `SELECT ${ROW_COLUMNS} FROM atoms INDEXED BY threadsByPartner
    WHERE type IN ('room', 'task') AND body ->> '$.refs.with' = ? AND owner = ?`;
  return listedAtoms(backend, backend.database.all<AtomRow>(sql, partner.id, partner.ownerId));
}

/** The account's own containers that this person or operator is a member of. */
export function containersOf(backend: Backend, { parents = [], ownerId }: OwnedAtom): OwnedAtom[] {
  const rows = parents.map((id) => findRow(backend.database, id));
  return listedAtoms(backend, rows).filter((container) => container.ownerId === ownerId);
}

function addMembers({ write }: Sender, container: string, members: OwnedAtom[]): string {
  for (const { id, type } of members) write({ id, type, join: [container], quiet: true });
  return container;
}

function existingTask({ backend, account }: Sender, id: string): string {
  const row = findRow(backend.database, id);
  if (row?.buried && createAccess(backend.database).roleOn(row, account)) {
    throw new Refusal('parentDeleted', 'That task has been deleted.');
  }
  if (writableAtom(backend, account, id).type !== 'task') throw new Refusal('notFound', 'That item is not a task.');
  return id;
}

function newTask(sender: Sender, name: string, { people, operators: [operator, ...others] }: Recipients): string {
  const set = { name, status: 'todo', ...(operator && { 'refs.with': operator.id }) };
  return addMembers(sender, sender.write({ id: sender.idFor('task'), type: 'task', set }).id, [...people, ...others]);
}

function roomWith({ backend, idFor, write }: Sender, partner: OwnedAtom): string {
  const room = threadsWith(backend, partner).find(({ type }) => type === 'room');
  return (room ?? write({ id: idFor('room'), type: 'room', set: { name: partner.name, 'refs.with': partner.id } })).id;
}

function groupOf(sender: Sender, first: OwnedAtom, people: OwnedAtom[]): string {
  const { backend, idFor, write } = sender;
  const hasExactlyThem = ({ id }: OwnedAtom): boolean => {
    const sql = `SELECT id FROM members JOIN atoms ON id = member WHERE container = ? AND type = 'person' AND NOT buried`;
    return (
      people.every(({ parents }) => parents?.includes(id)) && backend.database.all(sql, id).length === people.length
    );
  };
  const group = containersOf(backend, first).find((held) => held.type === 'group' && hasExactlyThem(held));
  if (group) return group.id;
  const set = { name: people.map(({ name }) => name).join(', ') };
  return addMembers(sender, write({ id: idFor('group'), type: 'group', set }).id, people);
}

/** The id of the task, room or group that a message goes to, made if need be. */
export function openThread(sender: Sender, subject: string | undefined, recipients: Recipients): string {
  const taskId = subject?.match(/^task:\/\/(.*)/is)?.[1];
  if (taskId !== undefined) return existingTask(sender, taskId);
  if (subject) return newTask(sender, subject, recipients);
  const { people, operators } = recipients;
  const [first, second] = people.length > 0 ? people : operators;
  if (first && !second) return roomWith(sender, first);
  if (first && people.length > 0) return groupOf(sender, first, people);
  throw new Refusal('invalid', 'A message to several operators needs a subject.');
}
