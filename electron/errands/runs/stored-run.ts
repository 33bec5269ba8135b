import { truncate } from 'es-toolkit/compat';
import { z } from 'zod';
import { runSchema } from '#shared/ipc/errands.ts';
import { type ErrandRun, isOver } from '#shared/worklyn/errand.ts';
import { processIdentitySchema } from '../../agents/processes/process-tree.ts';

const TITLE_CHARACTERS = 120;

export const storedRunSchema = runSchema.extend({
  /** The user allowed it, under "ask before each run". */
  approved: z.boolean().optional(),
  /** This computer may have asked the server for it. Saved before asking, since the answer can be lost. */
  claimed: z.boolean().optional(),
  /** The server confirmed the take, and the agent was started. */
  started: z.boolean().optional(),
  realFolder: z.string().optional(),
  process: processIdentitySchema.optional(),
});
export type StoredRun = z.infer<typeof storedRunSchema>;

/** How a run ended on this computer. */
export type Conclusion = Pick<StoredRun, 'status' | 'answer' | 'denials' | 'problem'>;

export function failedWith({ code, error }: { code: string; error: string }): Conclusion {
  return { status: 'failed', problem: { code, error } };
}

/** An open run still needs something of this computer: to be run, followed or reported. */
export function isOpen(run: StoredRun): boolean {
  return !isOver(run.status) || run.delivery === 'pending';
}

/** Every run starts out `waiting` here, whatever the server last said: following or taking it tells the rest. */
export function firstRecord(run: ErrandRun, workspaceId: string, place: StoredRun['place']): StoredRun {
  const { id, device, agent, model, folder, thread, prompt, startedAt } = run;
  const title = truncate(prompt.trim().split('\n', 1)[0]?.trim(), { length: TITLE_CHARACTERS, omission: '…' });
  const status = place === 'cloud' ? 'running' : 'waiting';
  return {
    id,
    workspaceId,
    title,
    place,
    device,
    agent,
    model,
    folder,
    thread,
    prompt,
    startedAt,
    status,
    seen: false,
  };
}
