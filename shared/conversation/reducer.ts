import { isEqual, isUndefined, omitBy, union } from 'es-toolkit';
import type { ConversationEvent, EventOf } from './events.ts';

export type ToolRow = EventOf<'toolCall'> & { result?: { output?: unknown; failed: boolean }; denied?: boolean };
export type ApprovalRow = EventOf<'approval'> & { decision?: string; remark?: string };

/** One thing on screen. A call holds its result, and a request for approval holds its decision. */
export type Row =
  EventOf<'user' | 'text' | 'reasoning' | 'output' | 'plan' | 'denial' | 'notice' | 'end'> | ToolRow | ApprovalRow;
export type RowOf<Type extends Row['type']> = Extract<Row, { type: Type }>;

/** Pure. Rows keep their place, and those that `events` do not touch keep their identity. Start from `[]`. */
export function reduce(before: readonly Row[], events: readonly ConversationEvent[]): Row[] {
  const rows = before.slice();
  for (const event of events) apply(rows, event);
  return rows;
}

export function waitingIn(rows: readonly Row[]): ApprovalRow[] {
  return rows.filter((row): row is ApprovalRow => row.type === 'approval' && row.waiting);
}

function apply(rows: Row[], event: ConversationEvent): void {
  if (event.type === 'text' || event.type === 'reasoning' || event.type === 'output') addText(rows, event);
  else if (event.type === 'plan') rows[findInTurn(rows, 'plan')?.index ?? rows.length] = event;
  else if (event.type === 'toolUpdate') updateCall(rows, event);
  else if (event.type === 'toolResult') addResult(rows, event);
  else if (event.type === 'denial') addDenial(rows, event);
  else if (event.type === 'approval') addApproval(rows, event);
  else if (event.type === 'decision') addDecision(rows, event);
  else if (event.type === 'end') addEnd(rows, event);
  else rows.push(event);
}

/** Searches the running turn only, from its end: an agent may use the same id again in a later turn. */
function findInTurn<Type extends Row['type']>(
  rows: Row[],
  type: Type,
  id?: string,
): { index: number; row: RowOf<Type> } | undefined {
  const index = rows.findLastIndex(
    (row) => row.type === 'end' || (row.type === type && (!('id' in row) || row.id === id)),
  );
  const row = rows[index];
  return row?.type === type ? { index, row: row as RowOf<Type> } : undefined;
}

/** The call itself can be missed, by a reader who joins a running turn. */
function findOrAddCall(rows: Row[], id: string, name = ''): { index: number; row: ToolRow } {
  return findInTurn(rows, 'toolCall', id) ?? { index: rows.length, row: { type: 'toolCall', id, name, input: {} } };
}

function addText(rows: Row[], event: EventOf<'text' | 'reasoning' | 'output'>): void {
  const last = rows.at(-1);
  if (last?.type === event.type && last.author === event.author) {
    rows[rows.length - 1] = { ...last, text: last.text + event.text };
  } else if (event.text) rows.push(event);
}

function updateCall(rows: Row[], event: EventOf<'toolUpdate'>): void {
  const { index, row } = findOrAddCall(rows, event.id);
  rows[index] = { ...row, ...omitBy(event, isUndefined), type: 'toolCall' };
}

function addResult(rows: Row[], { id, name, output, failed, images, diffs }: EventOf<'toolResult'>): void {
  const { index, row } = findOrAddCall(rows, id, name);
  rows[index] = {
    ...row,
    result: { output, failed },
    ...(images && { images: union(row.images ?? [], images) }),
    ...(diffs && { diffs }),
  };
}

function addDenial(rows: Row[], event: EventOf<'denial'>): void {
  const call = event.callId === undefined ? undefined : findInTurn(rows, 'toolCall', event.callId);
  if (call) rows[call.index] = { ...call.row, denied: true };
  else rows.push(event);
}

/** A request that is announced again, as after a reconnection, stays one row, and one that was decided stays decided. */
function addApproval(rows: Row[], event: EventOf<'approval'>): void {
  const call = findInTurn(rows, 'toolCall', event.id)?.row;
  const request = { ...event, tool: event.tool || (call?.name ?? ''), input: event.input ?? call?.input };
  const known = findInTurn(rows, 'approval', event.id);
  if (known && known.row.decision === undefined) {
    rows[known.index] = { ...request, tool: request.tool || known.row.tool, input: request.input ?? known.row.input };
    return;
  }
  const isRepeat =
    known &&
    rows.findLastIndex(({ type }) => type === 'user') < known.index &&
    known.row.question === request.question &&
    isEqual(known.row.input, request.input);
  if (!isRepeat) rows.push(request);
}

function addDecision(rows: Row[], { id, decision, remark }: EventOf<'decision'>): void {
  const known = findInTurn(rows, 'approval', id);
  if (!known) return;
  const { index, row } = known;
  rows[index] = { ...row, waiting: false, decision: decision || (row.decision ?? ''), remark: remark || row.remark };
}

function addEnd(rows: Row[], event: EventOf<'end'>): void {
  for (let index = rows.length - 1; index >= 0 && rows[index]?.type !== 'end'; index -= 1) {
    const row = rows[index];
    if (row?.type === 'approval' && row.waiting) rows[index] = { ...row, waiting: false };
  }
  rows.push(event);
}
