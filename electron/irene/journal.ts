import { join } from 'node:path';
import { z } from 'zod';
import { createStore, type StoreApi } from 'zustand/vanilla';
import { approvalSchema, handOffOriginSchema, sessionRefSchema, turnAnswerSchema } from '#shared/ipc/irene.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { firstNoteSchema } from '#shared/irene/upgrade.ts';
import { noteSchema } from '#shared/irene/view.ts';
import type { Platform } from '../services.ts';
import { openJsonFile } from '../storage/json-file.ts';

const turnSchema = sessionRefSchema.extend({
  id: z.string(),
  /** What this app sent, and how many rows came before it. A turn begun elsewhere has none. */
  sent: z.object({ text: z.string(), after: z.number() }).optional(),
  origin: handOffOriginSchema.optional(),
  /** The calls that the user has been told are waiting. */
  announced: z.array(z.string()),
});
export type IreneTurn = z.infer<typeof turnSchema>;

const schema = z.object({
  turns: z.array(turnSchema),
  notes: z.array(sessionRefSchema.extend({ note: noteSchema.or(firstNoteSchema) })),
  approvals: z.array(approvalSchema),
  answers: z.array(turnAnswerSchema),
});
export type IreneJournal = StoreApi<z.infer<typeof schema>>;

/** What must outlast a restart and no server keeps for us. A disk that refuses it does not stop a running turn. */
export function openJournal({ profile, log }: Pick<Platform, 'profile' | 'log'>): IreneJournal {
  const initial = { turns: [], notes: [], approvals: [], answers: [] };
  const file = openJsonFile(join(profile, 'irene', 'journal.json'), { version: 2, schema, initial, salvages: true });
  const journal = createStore(() => file.getState());
  journal.subscribe(() => {
    try {
      file.update(journal.getState());
    } catch (thrown) {
      log.error('irene journal not written', { code: (thrown as NodeJS.ErrnoException).code });
    }
  });
  return journal;
}

export function isOf({ agentId, sessionId }: SessionRef): (entry: SessionRef) => boolean {
  return (entry) => entry.agentId === agentId && entry.sessionId === sessionId;
}

/** Drops all but the answers, which belong to whoever asked for them. */
export function forget(journal: IreneJournal, isGone: (entry: SessionRef & { kind?: string }) => boolean): void {
  const keep = <Entry extends SessionRef>(entries: Entry[]): Entry[] => entries.filter((entry) => !isGone(entry));
  journal.setState(({ turns, notes, approvals }) => ({
    turns: keep(turns),
    notes: keep(notes),
    approvals: keep(approvals),
  }));
}
