import { omit } from 'es-toolkit';
import { create } from 'zustand';
import { beforeQuit } from '#renderer/app/before-quit.ts';
import type { Replica } from '#renderer/replica/api.ts';
import type { TextField } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { changeTo } from './patches.ts';
import { save } from './save.ts';

const AUTOSAVE_MS = 700;

/** One text that the user is changing. It stands in for the atom's own until it is saved and the field is left. */
export interface Typing {
  replica: Replica;
  atom: Pick<Atom, 'id' | 'type'>;
  field: TextField;
  text: string;
  /** What the user started from, or what was last saved: never a text that arrived from elsewhere meanwhile. */
  base: string;
  isLeft?: boolean;
  hasFailed?: boolean;
}

/** Outside any component, so that text that could not be saved is still there when the user comes back to it. */
export const useTyping = create<Record<string, Typing>>(() => ({}));

function update(key: string, change: Partial<Typing>): void {
  const typing = useTyping.getState()[key];
  if (typing) useTyping.setState({ [key]: { ...typing, ...change } });
}

async function saveText(key: string, { replica, atom, field, text, base }: Typing): Promise<void> {
  if (text !== base) {
    const isSaved = await save(replica, { ...changeTo(atom, { set: { [field]: text } }), base: { [field]: base } });
    update(key, isSaved ? { base: text, hasFailed: false } : { hasFailed: true });
  }
  const now = useTyping.getState()[key];
  if (now?.isLeft && now.text === now.base) useTyping.setState((all) => omit(all, [key]), true);
}

let lastSave: Promise<unknown> = Promise.resolve();

/** Resolves once all that has been typed is on disk, or has failed. Saves take turns, as each is the next one's base. */
export function saveTyping(): Promise<unknown> {
  lastSave = lastSave.then(() =>
    Promise.all(Object.entries(useTyping.getState()).map(([key, typing]) => saveText(key, typing))),
  );
  return lastSave;
}

beforeQuit(saveTyping);

let isSaveDue = false;

/** `start` counts only for the first keystroke. */
export function typeText(key: string, start: Omit<Typing, 'text'>, text: string): void {
  useTyping.setState((all) => ({ [key]: { ...(all[key] ?? start), text, isLeft: false } }));
  if (isSaveDue) return;
  isSaveDue = true;
  setTimeout(() => {
    isSaveDue = false;
    void saveTyping();
  }, AUTOSAVE_MS);
}

export function leaveText(key: string): void {
  update(key, { isLeft: true });
  void saveTyping();
}
