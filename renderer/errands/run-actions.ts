import type { ComponentType } from 'react';
import type { Run } from '#shared/ipc/errands.ts';

/** Other features put their buttons here as they load. Each is shown under an ended run, and may render nothing. */
export const runActions = new Map<string, ComponentType<{ run: Run }>>();

/** The same for the header of a conversation. `run` is its latest turn. */
export const conversationActions = new Map<string, ComponentType<{ run: Run }>>();
