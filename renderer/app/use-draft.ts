import { omit } from 'es-toolkit';
import { create } from 'zustand';
import { toast } from '#renderer/ui/toast.tsx';
import { call, onEvent } from '#shared/ipc/client.ts';
import { failure, messageOf } from '#shared/result.ts';
import { useWorkspace } from './workspace-context.ts';

/** How the keys of drafts start in the `localStorage` of version 0.1.0. */
const OLD_PREFIX = 'draft-v1:';

/** `putBack` puts a text that could not be sent before whatever has been typed since. */
type Draft = [text: string, setText: (text: string) => void, putBack: (text: string) => void];

/** The main process's drafts, mirrored by key, so that a field has its text when it is first drawn. */
export const useDrafts = create<Record<string, string>>(() => ({}));

let isFailing = false;

export function changeDraft(key: string, change: (text: string) => string): void {
  const text = change(useDrafts.getState()[key] ?? '');
  useDrafts.setState({ [key]: text });
  void call('drafts.set', { key, text })
    .catch((thrown) => failure('failed', `Your draft could not be saved. ${messageOf(thrown)}`))
    .then((saved) => {
      // Said once, and not at every keystroke.
      if (!saved.ok && !isFailing) toast(saved.error, { error: true });
      isFailing = !saved.ok;
    });
}

/** Text that has been typed and not yet submitted. It outlives the screen, a restart and a crash. */
export function useDraft(name: string): Draft {
  const key = `${useWorkspace().id}:${name}`;
  return [
    useDrafts((drafts) => drafts[key] ?? ''),
    (text) => changeDraft(key, () => text),
    (earlier) => changeDraft(key, (since) => `${earlier} ${since}`.trim()),
  ];
}

/** Erases, in every workspace, the drafts whose names start with `folder/`. */
export function eraseDraftsUnder(folder: string): Promise<void> {
  return call('drafts.eraseUnder', folder);
}

/** Hands the main process drafts that version 0.1.0 stored. True once their old copies can go. */
export async function adoptDrafts(drafts: [key: string, text: string][]): Promise<boolean> {
  if (drafts.length === 0) return false;
  const adopted = await call('drafts.adopt', Object.fromEntries(drafts));
  useDrafts.setState((shown) => ({ ...(adopted.ok ? adopted.value : Object.fromEntries(drafts)), ...shown }));
  return adopted.ok;
}

/** Call it before anything renders. */
export async function loadDrafts(): Promise<void> {
  onEvent('drafts.erased', ({ keys }) => useDrafts.setState((drafts) => omit(drafts, keys), true));
  try {
    useDrafts.setState(await call('drafts.all'));
    const old = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(OLD_PREFIX));
    if (await adoptDrafts(old.map(([key, text]) => [key.slice(OLD_PREFIX.length), text]))) {
      for (const [key] of old) localStorage.removeItem(key);
    }
  } catch (thrown) {
    toast(`Your drafts could not be read. ${messageOf(thrown)}`, { error: true });
  }
}
