import type { NewEdit, Replica } from '#renderer/replica/api.ts';
import { toDeletedAtom } from '#shared/outbox/deleted.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { isDone } from '../model/status.ts';
import { titleOf } from '../model/title.ts';
import { type Change, changeTo, setting } from './patches.ts';
import { saveUndoable } from './undo.ts';

const MAX_QUOTED_LENGTH = 40;

function quoted(atom: Atom): string {
  const title = titleOf(atom);
  return `“${title.length > MAX_QUOTED_LENGTH ? `${title.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}…` : title}”`;
}

function both(atom: Atom, change: Change, inverse: Change): Record<'edit' | 'inverse', NewEdit> {
  return { edit: changeTo(atom, change), inverse: changeTo(atom, inverse) };
}

export function toggleDone(replica: Replica, task: Atom): Promise<void> {
  const [status, verb] = isDone(task) ? ['todo', 'Reopened'] : ['done', 'Ticked off'];
  const edits = both(task, setting('status', status), setting('status', task.status));
  return saveUndoable(replica, { ...edits, summary: `${verb} ${quoted(task)}`, isQuiet: isDone(task) });
}

export function deleteAtom(replica: Replica, atom: Atom): Promise<void> {
  const edits = both(atom, setting('deleted', true), setting('deleted', false));
  edits.edit.deletes = toDeletedAtom(atom, Date.now());
  return saveUndoable(replica, { ...edits, summary: `Deleted ${quoted(atom)}` });
}

/** With no `parent`, to the top level. */
export function moveAtom(replica: Replica, atom: Atom, parent?: Atom): Promise<void> {
  const edits = both(atom, setting('parent', parent?.id), setting('parent', atom.parent));
  const summary = `Moved ${quoted(atom)} ${parent ? `under ${quoted(parent)}` : 'to the top level'}`;
  return saveUndoable(replica, { ...edits, summary });
}

export function joinContainer(replica: Replica, atom: Atom, container: Atom): Promise<void> {
  const edits = both(atom, { join: [container.id] }, { leave: [container.id] });
  return saveUndoable(replica, { ...edits, summary: `Added ${quoted(atom)} to ${quoted(container)}`, isQuiet: true });
}

export function leaveContainer(replica: Replica, atom: Atom, container: Atom): Promise<void> {
  const edits = both(atom, { leave: [container.id] }, { join: [container.id] });
  return saveUndoable(replica, { ...edits, summary: `Took ${quoted(atom)} out of ${quoted(container)}` });
}
