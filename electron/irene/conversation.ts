import { randomUUID } from 'node:crypto';
import { isEqual, partition, sumBy } from 'es-toolkit';
import type { Approval, Origin } from '#shared/ipc/irene.ts';
import { reduce, reread, type View, waitingIn } from '#shared/irene/reducer.ts';
import { approvalRoute, keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import type { Step } from '#shared/irene/steps.ts';
import type { Ipc } from '../services.ts';
import { isOf, type Journal, type Turn } from './journal.ts';
import { answerOf, hasArrived } from './outcome.ts';

/** Steps reach the page in batches, so that its work does not grow with the rate of chunks. */
const BATCH_MS = 40;
/** Text that comes faster than anyone reads gains nothing from being drawn smoothly. */
const FLOOD = { characters: 200, batchMs: 100 };
const MOST_NOTES = 500;

export interface ConversationServices {
  journal: Journal;
  ipc: Pick<Ipc, 'emit'>;
  announce(approval: Approval): void;
}

/** One session's view while the main process holds it, mirrored to the page and, as far as needed, to the journal. */
export interface Conversation {
  turn(): Turn | undefined;
  /** Journals a turn unless there is one: ours when `text` is given, else one found running. */
  begin(sent?: { text: string; origin?: Origin }): Turn;
  add(step: Step): void;
  /** No event echoes a nudge. The function given back shows it, unless a transcript has come since. */
  expectNudge(text: string): () => void;
  replace(transcript: Step[], ended: boolean): void;
  /** Sends the page the whole view, which it caches. */
  show(): void;
  /** `accepted`: the server is known to have taken the message. */
  finish(accepted: boolean): void;
  /** The session can no longer be read, so nothing in it can be settled. */
  giveUp(reason: string): void;
  /** Takes back a turn that the server refused. */
  abandon(): void;
  isAtRest(): boolean;
}

export function openConversation(session: SessionRef, { journal, ipc, announce }: ConversationServices): Conversation {
  const isMine = isOf(session);
  const turn = (): Turn | undefined => journal.getState().turns.find(isMine);
  const storedNotes = (): View['notes'] =>
    journal
      .getState()
      .notes.filter(isMine)
      .map(({ note }) => note);
  const otherTurns = (): Turn[] => journal.getState().turns.filter((other) => !isMine(other));
  let view: View = { items: [], notes: storedNotes() };
  let readings = 0;
  let batch: Step[] = [];
  let batchMs = BATCH_MS;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (batch.length === 0) return;
    view = reduce(view, batch);
    if (readings > 0) ipc.emit('irene.steps', { ...session, steps: batch });
    const characters = sumBy(batch, (step) => ('text' in step ? step.text.length : 0));
    batchMs = characters > FLOOD.characters ? FLOOD.batchMs : BATCH_MS;
    batch = [];
  }

  function show(): void {
    flush();
    if (readings > 0) ipc.emit('irene.view', { ...session, json: JSON.stringify(view) });
  }

  function begin(sent?: { text: string; origin?: Origin }): Turn {
    const known = turn();
    if (known) return known;
    const begun: Turn = { ...session, id: randomUUID(), announced: [], origin: sent?.origin };
    if (sent) begun.sent = { text: sent.text, after: view.items.length };
    journal.setState({ turns: [...otherTurns(), begun] });
    return begun;
  }

  function recordNotes(): void {
    if (isEqual(view.notes, storedNotes())) return;
    const others = journal.getState().notes.filter((entry) => !isMine(entry));
    journal.setState({ notes: [...others, ...view.notes.map((note) => ({ ...session, note }))].slice(-MOST_NOTES) });
  }

  function recordWaiting(waiting = waitingIn(view)): void {
    const [before, others] = partition(
      journal.getState().approvals,
      (entry) => isMine(entry) && entry.kind === 'waiting',
    );
    const now = waiting.map(({ id: callId, name }): Approval => {
      const id = `${keyOf(session)}/${callId}`;
      const route = approvalRoute(session, callId);
      return (
        before.find((known) => known.id === id) ?? {
          ...session,
          id,
          kind: 'waiting',
          tool: name,
          since: Date.now(),
          route,
        }
      );
    });
    if (isEqual(before, now)) return;
    const running = begin();
    const fresh = now.filter((approval) => !before.includes(approval) && !running.announced.includes(approval.id));
    const announced = [...running.announced, ...fresh.map(({ id }) => id)];
    journal.setState({ approvals: [...others, ...now], turns: [...otherTurns(), { ...running, announced }] });
    fresh.forEach(announce);
  }

  function add(step: Step): void {
    batch.push(step.kind === 'note' ? { prompt: turn()?.sent?.text, ...step } : step);
    timer ??= setTimeout(flush, batchMs);
    if (!['note', 'pause', 'resume', 'end'].includes(step.kind)) return;
    if (step.kind === 'pause') show();
    else flush();
    recordNotes();
    recordWaiting();
  }

  return {
    turn,
    begin,
    add,
    show,
    isAtRest: () => !turn() && (view.items.at(-1)?.kind ?? 'end') === 'end',

    expectNudge(text) {
      const readingsBefore = readings;
      return () => {
        if (readings === readingsBefore && turn()) add({ kind: 'user', text, at: Date.now() });
      };
    },

    replace(transcript, ended) {
      flush();
      view = reread(view, transcript, ended);
      readings += 1;
      show();
      recordNotes();
      recordWaiting();
    },

    finish(accepted) {
      const ended = turn();
      if (!ended) return;
      if (ended.sent && readings > 0 && !accepted && !hasArrived(ended.sent, view)) {
        add({ kind: 'note', topic: 'unsent', text: 'This message did not reach the agent.' });
      }
      show();
      const { id: turnId, origin, sent } = ended;
      const answers = origin && sent ? [{ ...session, turnId, origin, ...answerOf(sent, view) }] : [];
      journal.setState({ turns: otherTurns(), answers: [...journal.getState().answers, ...answers] });
    },

    giveUp(reason) {
      if (turn()) add({ kind: 'note', topic: 'error', text: reason });
      recordWaiting([]);
    },

    abandon() {
      flush();
      view = { ...view, items: view.items.slice(0, turn()?.sent?.after) };
      journal.setState({ turns: otherTurns() });
      show();
    },
  };
}
