import { z } from 'zod';
import { type ConversationEvent, noticeSchema } from '../conversation/events.ts';
import { type Row, reduce } from '../conversation/reducer.ts';

/** A notice, and how many rows come before it. */
export const noteSchema = noticeSchema.extend({ after: z.number() });
export type IreneNote = z.infer<typeof noteSchema>;

/** Irene's transcript keeps no notices. They stay apart, so that `rows` can always be replaced by the transcript. */
export interface IreneView {
  rows: Row[];
  notes: IreneNote[];
}

export const EMPTY_VIEW: IreneView = { rows: [], notes: [] };

export function withEvents({ rows, notes }: IreneView, events: readonly ConversationEvent[]): IreneView {
  let from = 0;
  for (const [index, event] of events.entries()) {
    if (event.type !== 'notice') continue;
    rows = reduce(rows, events.slice(from, index));
    notes = [...notes, { ...event, after: rows.length }];
    from = index + 1;
  }
  return { rows: reduce(rows, events.slice(from)), notes };
}

/** Takes the transcript's word for the rows, and keeps the notes: one that came last stays last if `ended`. */
export function withTranscript(view: IreneView, transcript: readonly ConversationEvent[], ended = false): IreneView {
  const rows = reduce([], transcript);
  const lastMessage = rows.findLastIndex(({ type }) => type === 'user');
  const isClosing = (note: IreneNote): boolean =>
    ended && note.code !== 'partial_error' && note.after === view.rows.length && note.after > lastMessage;
  return { rows, notes: view.notes.map((note) => (isClosing(note) ? { ...note, after: rows.length } : note)) };
}

/** Rows and notes, in the order in which they happened. */
export function shownRows({ rows, notes }: IreneView): Row[] {
  const shown = rows.slice();
  for (const note of notes.toReversed()) shown.splice(Math.min(note.after, rows.length), 0, note);
  return shown;
}
