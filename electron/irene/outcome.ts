import { takeWhile } from 'es-toolkit';
import type { TurnAnswer } from '#shared/ipc/irene.ts';
import type { View } from '#shared/irene/reducer.ts';
import type { Turn } from './journal.ts';

type Sent = NonNullable<Turn['sent']>;

/** Where the message is in the transcript, or -1. A server may compact the history while the turn runs. */
function placeOf({ text, after }: Sent, { items }: View): number {
  const places = items.flatMap((item, index) =>
    item.kind === 'user' && item.text.includes(text.trim()) ? [index] : [],
  );
  return (items.length < after ? places.at(-1) : places.find((index) => index >= after)) ?? -1;
}

export function hasArrived(sent: Sent, view: View): boolean {
  return placeOf(sent, view) >= 0;
}

/** All that the agent said in the turn, and then why it failed, if it did. */
export function answerOf(sent: Sent, view: View): Pick<TurnAnswer, 'outcome' | 'text'> {
  const place = placeOf(sent, view);
  const rest = view.items.slice(place < 0 ? sent.after : place);
  const turn = takeWhile(rest, ({ kind }) => kind !== 'end');
  const end = rest[turn.length];
  const said = turn.flatMap((item) => (item.kind === 'assistant' ? [item.text.trim()] : []));
  const fault = view.notes.findLast(
    ({ topic, prompt, after }) => topic !== 'partial_error' && prompt === sent.text && after >= sent.after,
  );
  const text = [...said, fault?.text].filter(Boolean).join('\n\n');
  if (fault || end?.kind !== 'end' || end.reason === 'error') return { outcome: 'failed', text };
  return { outcome: end.reason === 'cancelled' ? 'stopped' : 'done', text };
}
