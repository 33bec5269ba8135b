import { isEqual } from 'es-toolkit';
import type {
  CallStep,
  EndStep,
  NoteStep,
  PauseStep,
  ProseStep,
  ResultStep,
  ResumeStep,
  Step,
  UserStep,
} from './steps.ts';

export type CallItem = CallStep & { outcome?: { result: unknown; failed: boolean } };
export type ApprovalItem = PauseStep & { decision?: string; remark?: string };
export type Item = UserStep | ProseStep | CallItem | ApprovalItem | EndStep;

/** `after` counts the items that come before it. */
export type Note = NoteStep & { after: number };

/** A conversation as it is shown. Notes stay apart, so that `items` can always be replaced by the transcript. */
export interface View {
  items: Item[];
  notes: Note[];
}

export const EMPTY_VIEW: View = { items: [], notes: [] };

/** Pure. Items that `steps` do not touch keep their identity. */
export function reduce(view: View, steps: readonly Step[]): View {
  const items = [...view.items];
  let { notes } = view;
  for (const step of steps) {
    if (step.kind === 'note') notes = [...notes, { ...step, after: items.length }];
    else apply(items, step);
  }
  return { items, notes };
}

function apply(items: Item[], step: Exclude<Step, NoteStep>): void {
  if (step.kind === 'assistant' || step.kind === 'reasoning') addProse(items, step);
  else if (step.kind === 'result') addResult(items, step);
  else if (step.kind === 'pause') addPause(items, step);
  else if (step.kind === 'resume') addResume(items, step);
  else if (step.kind === 'end') addEnd(items, step);
  else items.push(step);
}

/** Searches the running turn only, from its end: a server may use the same call id again in a later turn. */
function findInTurn<Kind extends 'call' | 'pause'>(
  items: Item[],
  kind: Kind,
  id: string,
): { index: number; item: Extract<Item, { kind: Kind }> } | undefined {
  const index = items.findLastIndex((item) => item.kind === 'end' || (item.kind === kind && item.id === id));
  const item = items[index];
  return item?.kind === kind ? { index, item: item as Extract<Item, { kind: Kind }> } : undefined;
}

function addProse(items: Item[], step: ProseStep): void {
  const last = items.at(-1);
  if (last?.kind === step.kind && last.member === step.member) {
    items[items.length - 1] = { ...last, text: last.text + step.text };
  } else if (step.text) items.push(step);
}

function addResult(items: Item[], { id, name, result, failed, images }: ResultStep): void {
  // The call itself can fall between reading the transcript and attaching.
  const unseen: CallStep = { kind: 'call', id, name, member: '', args: undefined, view: undefined, images: [] };
  const { index, item } = findInTurn(items, 'call', id) ?? { index: items.length, item: unseen };
  items[index] = { ...item, outcome: { result, failed }, images: [...new Set([...item.images, ...images])] };
}

function addPause(items: Item[], step: PauseStep): void {
  const call = findInTurn(items, 'call', step.id)?.item;
  const pause = { ...step, name: step.name || (call?.name ?? ''), args: step.args ?? call?.args };
  const known = findInTurn(items, 'pause', step.id);
  const isNewMessage = known && items.findLastIndex(({ kind }) => kind === 'user') > known.index;
  if (known && known.item.decision === undefined) {
    items[known.index] = { ...pause, name: pause.name || known.item.name, args: pause.args ?? known.item.args };
  } else if (
    !known ||
    isNewMessage ||
    known.item.question !== pause.question ||
    !isEqual(known.item.args, pause.args)
  ) {
    items.push(pause);
  }
}

function addResume(items: Item[], { id, decision, remark }: ResumeStep): void {
  const known = findInTurn(items, 'pause', id);
  if (!known) return;
  const { index, item } = known;
  items[index] = {
    ...item,
    waiting: false,
    decision: decision || (item.decision ?? ''),
    remark: remark || (item.remark ?? ''),
  };
}

function addEnd(items: Item[], step: EndStep): void {
  for (let index = items.length - 1; index >= 0 && items[index]?.kind !== 'end'; index -= 1) {
    const item = items[index];
    if (item?.kind === 'pause' && item.waiting) items[index] = { ...item, waiting: false };
  }
  items.push(step);
}

/** Takes the transcript's word for the items, and keeps the notes: one that came last stays last if `ended`. */
export function reread(view: View, transcript: readonly Step[], ended = false): View {
  const { items } = reduce(EMPTY_VIEW, transcript);
  const lastMessage = items.findLastIndex(({ kind }) => kind === 'user');
  const isClosing = (note: Note): boolean =>
    ended && note.topic !== 'partial_error' && note.after === view.items.length && note.after > lastMessage;
  return { items, notes: view.notes.map((note) => (isClosing(note) ? { ...note, after: items.length } : note)) };
}

/** Items and notes, in the order in which they happened. */
export function rowsOf({ items, notes }: View): (Item | Note)[] {
  const rows: (Item | Note)[] = [...items];
  for (const note of notes.toReversed()) rows.splice(Math.min(note.after, items.length), 0, note);
  return rows;
}

export function waitingIn({ items }: View): ApprovalItem[] {
  return items.filter((item): item is ApprovalItem => item.kind === 'pause' && item.waiting);
}
