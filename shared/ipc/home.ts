import { z } from 'zod';
import { method } from './method.ts';

const dueTaskSchema = z.object({
  /** The task and its due date: a task that is put off is announced again when the new day comes. */
  key: z.string(),
  title: z.string(),
  route: z.string(),
  /** The user has just edited it here, and so needs no telling. */
  isKnown: z.boolean(),
});

export const homeMethods = {
  /** Announces those that have not been announced before. */
  'home.announceDue': method(z.object({ workspaceId: z.string(), tasks: z.array(dueTaskSchema) })).returns(),
};
