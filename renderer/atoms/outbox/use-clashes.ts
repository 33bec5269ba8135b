import { useEffect } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { call } from '#shared/ipc/client.ts';
import type { TextField } from '#shared/outbox/edit.ts';
import { clashNoteSchema } from '#shared/outbox/text-writes.ts';
import type { Clash } from '#shared/text/merge.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { useList, useReplica, useReplicaStatus } from '../use-replica.ts';
import { useConflicts } from './use-outbox.ts';

const NOTES_LOOKED_AT = 50;

/** A clash that nobody has settled. Its note is on every computer, and its notice on the one that merged. */
export interface OpenClash {
  field: TextField;
  passages: Clash[];
  noteId?: string;
  noticeId?: number;
}

export function useClashes(atom: Atom): OpenClash[] {
  const { id: workspaceId } = useWorkspace();
  const replica = useReplica();
  const isLive = useReplicaStatus(({ state }) => state === 'live');
  const notices = useConflicts().filter(({ atomId }) => atomId === atom.id);
  const source = { kind: atom.type === 'person' ? 'referrers' : 'children', id: atom.id } as const;
  const notes = useList({ source, types: ['note'], sort: 'created', limit: NOTES_LOOKED_AT })?.atoms ?? [];

  const inNotes = notes.flatMap(({ id, parent, refs, metadata }): OpenClash[] => {
    const clash = clashNoteSchema.safeParse(metadata?.clash).data;
    // The list may still be that of the atom shown before.
    if (!clash || (refs?.about ?? parent) !== atom.id) return [];
    return [{ ...clash, noteId: id, noticeId: notices.find(({ noteId }) => noteId === id)?.id }];
  });
  const wholeTexts = notices
    .filter(({ noteId }) => !noteId)
    .map(({ id, field, text }) => ({
      field,
      noticeId: id,
      passages: [{ before: '', kept: atom[field] ?? '', other: text, after: '' }],
    }));

  // A notice whose note is gone was settled on another computer.
  const unmatched = notices.filter(({ noteId }) => noteId && !notes.some(({ id }) => id === noteId));
  useEffect(() => {
    if (!isLive) return;
    for (const { id, noteId } of unmatched) {
      void replica.getMany([String(noteId)]).then(([note]) => {
        if (!note) void call('outbox.dismissConflict', { workspaceId, id });
      });
    }
  }, [isLive, unmatched.map(({ id }) => id).join()]);

  return [...inNotes, ...wholeTexts];
}
