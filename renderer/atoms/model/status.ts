import type { Atom } from '#shared/worklyn/atom.ts';
import { inWords } from './title.ts';

/** The contract names no statuses. These are the ones that the app writes. */
export const TASK_STATUSES = ['todo', 'doing', 'done'] as const;

/** Read as finished, whoever wrote them. */
export const DONE_STATUSES: readonly string[] = ['done', 'completed', 'cancelled', 'canceled'];

const LABELS = new Map([
  ['', 'No status'],
  ['todo', 'To do'],
  ['doing', 'In progress'],
]);

export function statusLabel(status: string): string {
  return LABELS.get(status) ?? inWords(status);
}

export function isDone({ status = '' }: Atom): boolean {
  return DONE_STATUSES.includes(status);
}
