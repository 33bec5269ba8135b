import { noop, omit } from 'es-toolkit';
import { create } from 'zustand';
import { beforeQuit } from '#renderer/app/before-quit.ts';
import type { Replica } from '#renderer/replica/api.ts';
import { call } from '#shared/ipc/client.ts';
import type { TextField } from '#shared/outbox/edit.ts';
import { writesOf } from '#shared/outbox/text-writes.ts';
import { mergeTexts } from '#shared/text/merge.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { changeTo } from './patches.ts';
import { save } from './save.ts';

const AUTOSAVE_MS = 700;
const RETRY_MS = 3000;

/** One text that the user is changing. It stands in for the atom's own until it is saved and the field is left. */
export interface Typing {
  workspaceId: string;
  replica: Replica;
  atom: Pick<Atom, 'id' | 'type'>;
  field: TextField;
  text: string;
  /** What `text` was made from: the text that the user began with, or that was last saved or taken in. */
  base: string;
  /** The atom as the replica has shown it since the last save began. */
  arrived?: Atom;
  /** An input method is at work, and would lose its candidate if the text changed under it. */
  isComposing?: boolean;
  isLeft?: boolean;
  hasFailed?: boolean;
}

/** Outside any component, so that text that could not be saved is still there when the user comes back to it. */
export const useTyping = create<Record<string, Typing>>(() => ({}));

function update(key: string, change: Partial<Typing>): void {
  const typing = useTyping.getState()[key];
  if (typing) useTyping.setState({ [key]: { ...typing, ...change } });
}

async function saveText(key: string, { replica, atom, field, text, base, hasFailed }: Typing): Promise<void> {
  if (text !== base) {
    update(key, { arrived: undefined });
    const edit = { ...changeTo(atom, { set: { [field]: text } }), base: { [field]: base } };
    const isSaved = await save(replica, edit, { isRetry: hasFailed });
    // A failed edit is shown for a moment too, and must not be taken for a saved one.
    update(key, isSaved ? { base: text, hasFailed: false } : { hasFailed: true, arrived: undefined });
    if (!isSaved) saveIn(RETRY_MS);
  } else if (hasFailed) update(key, { hasFailed: false });
  const now = useTyping.getState()[key];
  if (now?.isLeft && now.text === now.base) useTyping.setState((all) => omit(all, [key]), true);
}

/** Merges a change from elsewhere into the text. One that clashes with it is left to the outbox, which keeps both. */
async function takeIn(key: string): Promise<void> {
  const { arrived, workspaceId, field, base } = useTyping.getState()[key] ?? {};
  if (!arrived || !workspaceId || !field || (arrived[field] ?? '') === base) return;
  // A text that crossed one of our saves lacks it until the outbox has merged it in again.
  const writes = writesOf(arrived, field);
  if (!(await call('outbox.holdsOwnEdits', { workspaceId, atomId: arrived.id, field, writes }))) return;
  const typing = useTyping.getState()[key];
  if (typing?.arrived !== arrived || typing.hasFailed || typing.isComposing) return;
  const theirs = arrived[field] ?? '';
  const { text, clashes } = mergeTexts(typing.base, typing.text, theirs);
  if (clashes.length === 0) update(key, { text, base: theirs });
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** Saving and taking in take turns, as each gives the next its base. */
function inTurn(work: () => Promise<unknown>): Promise<unknown> {
  const turn = lastTurn.then(work);
  lastTurn = turn.catch(noop);
  return turn;
}

/** Resolves once all that has been typed is on disk, or has failed. */
export function saveTyping(): Promise<unknown> {
  return inTurn(() => Promise.all(Object.entries(useTyping.getState()).map(([key, typing]) => saveText(key, typing))));
}

beforeQuit(async () => {
  await saveTyping();
  return !Object.values(useTyping.getState()).some(({ hasFailed }) => hasFailed);
});

let isSaveDue = false;

function saveIn(ms: number): void {
  if (isSaveDue) return;
  isSaveDue = true;
  setTimeout(() => {
    isSaveDue = false;
    void saveTyping();
  }, ms);
}

/** `start` counts only for the first keystroke. */
export function typeText(key: string, start: Omit<Typing, 'text'>, text: string): void {
  useTyping.setState((all) => ({ [key]: { ...(all[key] ?? start), text, isLeft: false } }));
  saveIn(AUTOSAVE_MS);
}

/** Call it as soon as the replica shows the atom in a new form. */
export function receiveAtom(key: string, arrived: Atom): void {
  update(key, { arrived });
  void inTurn(() => takeIn(key));
}

export function setComposing(key: string, isComposing: boolean): void {
  update(key, { isComposing });
  void inTurn(() => takeIn(key));
}

export function leaveText(key: string): void {
  update(key, { isLeft: true, isComposing: false });
  void saveTyping();
}
