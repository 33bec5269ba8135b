import { pull } from 'es-toolkit';
import type { NewEdit, Replica } from '#renderer/replica/api.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { save } from './save.ts';

const UNDO_DEPTH = 50;

interface UndoStep {
  edit: NewEdit;
  inverse: NewEdit;
  /** What was done: "Deleted “Plan”". */
  summary: string;
  /** Without the toast that offers to undo it. */
  isQuiet?: boolean;
}

const histories = new WeakMap<Replica, UndoStep[]>();

async function undo(replica: Replica, step: UndoStep): Promise<void> {
  const steps = histories.get(replica) ?? [];
  if (!steps.includes(step)) return;
  pull(steps, [step]);
  if (await save(replica, step.inverse)) toast(`Undone: ${step.summary}`);
  else steps.push(step);
}

export async function saveUndoable(replica: Replica, step: UndoStep): Promise<void> {
  // Recorded before it is on disk, or a quick undo would take back the step before it.
  histories.set(replica, [...(histories.get(replica) ?? []), step].slice(-UNDO_DEPTH));
  if (!(await save(replica, step.edit))) pull(histories.get(replica) ?? [], [step]);
  else if (!step.isQuiet) toast(step.summary, { action: { label: 'Undo', run: () => undo(replica, step) } });
}

export function undoLast(replica: Replica): void {
  const step = histories.get(replica)?.at(-1);
  if (step) void undo(replica, step);
  else toast('There is nothing to undo.');
}
