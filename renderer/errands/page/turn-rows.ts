import type { Row } from '#shared/conversation/reducer.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import type { ErrandTurn } from './turns.ts';

export interface TurnRows {
  rows: Row[];
  /** Which of them holds the answer, or -1. */
  answer: number;
}

const isOwnText = (row: Row): row is Extract<Row, { type: 'text' }> => row.type === 'text' && !row.author;
const withoutSpace = (text: string): string => text.replace(/\s+/g, '');

/** A message of the user's can cut the streamed answer in two, so it is looked for across rows. */
function endsWithAnswer(steps: Row[], answer: string): boolean {
  const wanted = withoutSpace(answer).replace(/^…/, '');
  let said = '';
  for (const { text } of steps.filter(isOwnText).reverse()) {
    if (said.length >= wanted.length) break;
    said = withoutSpace(text) + said;
  }
  return said.endsWith(wanted);
}

/** A question is answered on a card of its own, and only its outcome is a row. */
function withoutOpenQuestions(steps: Row[], hasEnded: boolean): Row[] {
  return steps.flatMap((row) => {
    if (row.type !== 'approval' || !row.waiting) return row;
    return hasEnded ? { ...row, waiting: false } : [];
  });
}

const made = new WeakMap<ErrandTurn, TurnRows>();

/** The prompt, the steps, and the answer where the steps lack it. A turn that has not changed gives the same rows. */
export function rowsOf(turn: ErrandTurn): TurnRows {
  const known = made.get(turn);
  if (known) return known;
  const { prompt, attachments, startedAt, status, answer } = turn.run;
  const rows: Row[] = [
    ...(turn.isCut ? [] : [{ type: 'user', text: prompt, attachments, at: Date.parse(startedAt) } as const]),
    ...withoutOpenQuestions(turn.steps, isOver(status)),
  ];
  if (answer && !endsWithAnswer(turn.steps, answer)) rows.push({ type: 'text', text: answer });
  const result = { rows, answer: answer ? rows.findLastIndex(isOwnText) : -1 };
  made.set(turn, result);
  return result;
}
