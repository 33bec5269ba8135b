import type { TextWrites } from '#shared/outbox/edit.ts';
import { applyChanges, changesBetween, type TextChange } from '#shared/text/changes.ts';

/** What one write changed, apart from all that it merged in. A computer numbers its writes of each text. */
export interface Write {
  number: number;
  at: number;
  before: string;
  after: string;
}

interface PackedWrite extends Pick<Write, 'number' | 'at'> {
  /** From the next write's `before`, or from the log's text. */
  toAfter: TextChange[];
  toBefore: TextChange[];
}

/** This computer's latest writes of one text, newest first, each kept as a difference so that a long text is held once. */
export interface WriteLog {
  text: string;
  writes: PackedWrite[];
  /** When the server took the newest write, and whose writes `text` holds. */
  confirmed?: { updated: number; writes: TextWrites };
}

export const EMPTY_LOG: WriteLog = { text: '', writes: [] };

/** The same writes, counted back from another text. */
export function withText({ text, writes: [newest, ...older] }: WriteLog, next: string): WriteLog {
  if (!newest) return { text: next, writes: [] };
  const toAfter = changesBetween(next, applyChanges(text, newest.toAfter));
  return { text: next, writes: [{ ...newest, toAfter }, ...older] };
}

export function withWrite(log: WriteLog, { number, at, before, after }: Write): WriteLog {
  const packed = { number, at, toAfter: [], toBefore: changesBetween(after, before) };
  return { text: after, writes: [packed, ...withText(log, before).writes] };
}

/** Takes the writes after number `last` out of the log, and gives them oldest first. */
export function splitLog(log: WriteLog, last: number): { earlier: WriteLog; later: Write[] } {
  const later: Write[] = [];
  let { text } = log;
  for (const { number, at, toAfter, toBefore } of log.writes) {
    if (number <= last) break;
    const after = applyChanges(text, toAfter);
    text = applyChanges(after, toBefore);
    later.unshift({ number, at, before: text, after });
  }
  return { earlier: { text, writes: log.writes.slice(later.length) }, later };
}
