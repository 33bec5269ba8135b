import { takeWhile } from 'es-toolkit';
import type { TurnAnswer } from '#shared/ipc/irene.ts';
import type { IreneView } from '#shared/irene/view.ts';
import type { IreneTurn } from './journal.ts';

type Sent = NonNullable<IreneTurn['sent']>;

/** Where the message is in the transcript, or -1. A server may compact the history while the turn runs. */
function placeOf({ text, after }: Sent, { rows }: IreneView): number {
  const places = rows.flatMap((row, index) => (row.type === 'user' && row.text.includes(text.trim()) ? [index] : []));
  return (rows.length < after ? places.at(-1) : places.find((index) => index >= after)) ?? -1;
}

export function hasArrived(sent: Sent, view: IreneView): boolean {
  return placeOf(sent, view) >= 0;
}

/** All that the agent said in the turn, and then why it failed, if it did. */
export function answerOf(sent: Sent, view: IreneView): Pick<TurnAnswer, 'outcome' | 'text'> {
  const place = placeOf(sent, view);
  const rest = view.rows.slice(place < 0 ? sent.after : place);
  const turn = takeWhile(rest, ({ type }) => type !== 'end');
  const end = rest[turn.length];
  const said = turn.flatMap((row) => (row.type === 'text' ? [row.text.trim()] : []));
  const fault = view.notes.findLast(
    ({ code, prompt, after }) => code !== 'partial_error' && prompt === sent.text && after >= sent.after,
  );
  const text = [...said, fault?.text].filter(Boolean).join('\n\n');
  if (fault || end?.type !== 'end' || end.reason === 'error') return { outcome: 'failed', text };
  return { outcome: end.reason === 'cancelled' ? 'stopped' : 'done', text };
}
