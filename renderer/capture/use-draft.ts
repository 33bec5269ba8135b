import { useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';

/** Text that outlasts leaving the screen, and a restart. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `draft-v1:${useWorkspace().id}:${name}`;
  const [text, setText] = useState(() => localStorage.getItem(key) ?? '');
  return [
    text,
    (next) => {
      setText(next);
      if (next) localStorage.setItem(key, next);
      else localStorage.removeItem(key);
    },
  ];
}
