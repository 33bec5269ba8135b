import { REPOSITORY } from '#shared/ipc/changes.ts';
import { isFolder } from '../entries.ts';
import { type ChangeRecord, findUndone, type Records } from '../records.ts';
import { shortList } from '../short-list.ts';

const UNTOLD = "workspace = ? AND conversation = ? AND folder = ? AND kind = 'undo' AND record ->> 'isTold' IS NULL";
const HEADING = 'Note from Worklyn Companion: since your last turn, the user has undone or restored changes of yours.';

/** What an agent has yet to hear about undos in its conversation. */
export interface News {
  /** Empty where the undos cancel each other out. */
  text: string;
  markTold(): void;
}

export function findNews(
  records: Records,
  turn: Pick<ChangeRecord, 'workspaceId' | 'conversation' | 'folder'>,
): News | undefined {
  const untold = records.where(UNTOLD, turn.workspaceId, turn.conversation, turn.folder);
  if (untold.length === 0) return undefined;
  const all = records.inConversation({ ...turn, id: undefined });
  const undoneNow = findUndone(all);
  const undoneThen = findUndone(all.filter(({ id }) => !untold.some((undo) => undo.id === id)));
  const lines = new Map<string, string>();
  for (const record of all.filter(({ kind }) => kind === 'turn')) {
    const files = record.changes.flatMap(({ path, before, after }) => (isFolder(before ?? after) ? [] : path));
    for (const path of [...(record.repository ? [REPOSITORY] : []), ...files]) {
      const isUndone = undoneNow(record).has(path);
      if (isUndone === undoneThen(record).has(path)) continue;
      lines.set(
        path,
        `${path === REPOSITORY ? 'the git branch and index' : path}: ${isUndone ? 'undone' : 'restored'}`,
      );
    }
  }
  const text = [HEADING, ...shortList([...lines.values()]), 'Read those files again before you rely on them.'].join(
    '\n',
  );
  return {
    text: lines.size > 0 ? text : '',
    markTold() {
      for (const undo of untold) records.save({ ...undo, isTold: true });
    },
  };
}
