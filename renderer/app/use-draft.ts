import { useState } from 'react';
import { useWorkspace } from './workspace-context.ts';

/** `putBack` puts a text that could not be sent before whatever has been typed since. */
type Draft = [text: string, setText: (text: string) => void, putBack: (text: string) => void];

/** Erases, in every workspace, the drafts whose names start with `folder/`. */
export function eraseDraftsUnder(folder: string): void {
  for (const key of Object.keys(localStorage)) if (key.includes(`:${folder}/`)) localStorage.removeItem(key);
}

/** Text that has been typed and not yet submitted. It outlives the screen, and a restart. */
export function useDraft(name: string): Draft {
  const key = `draft-v1:${useWorkspace().id}:${name}`;
  const stored = (): string => localStorage.getItem(key) ?? '';
  const [text, showText] = useState(stored);

  function setText(next: string): void {
    showText(next);
    if (next) localStorage.setItem(key, next);
    else localStorage.removeItem(key);
  }

  return [text, setText, (earlier) => setText(`${earlier} ${stored()}`.trim())];
}
