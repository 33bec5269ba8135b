import type { ComponentType } from 'react';
import type { Run } from '#shared/ipc/errands.ts';

/** Other features put their buttons here as they load. Each is shown under an ended run, and may render nothing. */
export const runActions = new Map<string, ComponentType<{ run: Run }>>();
