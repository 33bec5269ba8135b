import type { ComponentType } from 'react';
import type { Run } from '#shared/ipc/errands.ts';

/** Other features put their buttons here as they load. Each is shown under an ended run, and may render nothing. */
export const runActions = new Map<string, ComponentType<{ run: Run }>>();

/** The same for the header of a conversation. `run` is its latest turn. */
export const conversationActions = new Map<string, ComponentType<{ run: Run }>>();

/** Shown above the reply box. `run` is the turn that is under way, or else the latest. */
export const conversationNotices = new Map<string, ComponentType<{ run: Run }>>();

export interface FormChoiceProps {
  folder: string;
  inWorktree: boolean | undefined;
  choose(change: { inWorktree: boolean }): void;
}

/** In the form for a new conversation on this computer, under its folder. */
export const formChoices = new Map<string, ComponentType<FormChoiceProps>>();

/** Sections of a folder's options, and of This computer. */
export const folderSections = new Map<string, ComponentType<{ path: string }>>();
export const computerSections = new Map<string, ComponentType>();
