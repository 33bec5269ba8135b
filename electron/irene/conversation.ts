import { randomUUID } from 'node:crypto';
import { isEqual, partition, sumBy } from 'es-toolkit';
import type { ConversationEvent } from '#shared/conversation/events.ts';
import { waitingIn } from '#shared/conversation/reducer.ts';
import type { HandOffOrigin, IreneApproval } from '#shared/ipc/irene.ts';
import { approvalRoute, keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { ireneNotice } from '#shared/irene/translate.ts';
import { type IreneView, withEvents, withTranscript } from '#shared/irene/view.ts';
import type { Ipc } from '../services.ts';
import { type IreneJournal, type IreneTurn, isOf } from './journal.ts';
import { answerOf, hasArrived } from './outcome.ts';

/** Events reach the page in batches, so that its work does not grow with the rate of chunks. */
const BATCH_MS = 40;
/** Text that comes faster than anyone reads gains nothing from being drawn smoothly. */
const FLOOD = { characters: 200, batchMs: 100 };
const MOST_NOTES = 500;

export interface ConversationServices {
  journal: IreneJournal;
  ipc: Pick<Ipc, 'emit'>;
  announce(approval: IreneApproval): void;
}

/** One session's view while the main process holds it, mirrored to the page and, as far as needed, to the journal. */
export interface IreneConversation {
  turn(): IreneTurn | undefined;
  /** Journals a turn unless there is one: ours when `text` is given, else one found running. */
  begin(sent?: { text: string; origin?: HandOffOrigin }): IreneTurn;
  add(event: ConversationEvent): void;
  /** No event echoes a nudge. The function given back shows it, unless a transcript has come since. */
  expectNudge(text: string): () => void;
  replace(transcript: ConversationEvent[], ended: boolean): void;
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

export function openConversation(
  session: SessionRef,
  { journal, ipc, announce }: ConversationServices,
): IreneConversation {
  const isMine = isOf(session);
  const turn = (): IreneTurn | undefined => journal.getState().turns.find(isMine);
  const storedNotes = (): IreneView['notes'] =>
    journal
      .getState()
      .notes.filter(isMine)
      .map(({ note }) => note);
  const otherTurns = (): IreneTurn[] => journal.getState().turns.filter((other) => !isMine(other));
  let view: IreneView = { rows: [], notes: storedNotes() };
  let readings = 0;
  let batch: ConversationEvent[] = [];
  let batchMs = BATCH_MS;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (batch.length === 0) return;
    view = withEvents(view, batch);
    if (readings > 0) ipc.emit('irene.events', { ...session, events: batch });
    const characters = sumBy(batch, (event) => ('text' in event ? event.text.length : 0));
    batchMs = characters > FLOOD.characters ? FLOOD.batchMs : BATCH_MS;
    batch = [];
  }

  function show(): void {
    flush();
    if (readings > 0) ipc.emit('irene.view', { ...session, json: JSON.stringify(view) });
  }

  function begin(sent?: { text: string; origin?: HandOffOrigin }): IreneTurn {
    const known = turn();
    if (known) return known;
    const begun: IreneTurn = { ...session, id: randomUUID(), announced: [], origin: sent?.origin };
    if (sent) begun.sent = { text: sent.text, after: view.rows.length };
    journal.setState({ turns: [...otherTurns(), begun] });
    return begun;
  }

  function recordNotes(): void {
    if (isEqual(view.notes, storedNotes())) return;
    const others = journal.getState().notes.filter((entry) => !isMine(entry));
    journal.setState({ notes: [...others, ...view.notes.map((note) => ({ ...session, note }))].slice(-MOST_NOTES) });
  }

  function recordWaiting(waiting = waitingIn(view.rows)): void {
    const [before, others] = partition(
      journal.getState().approvals,
      (entry) => isMine(entry) && entry.kind === 'waiting',
    );
    const now = waiting.map(({ id: callId, tool }): IreneApproval => {
      const id = `${keyOf(session)}/${callId}`;
      const route = approvalRoute(session, callId);
      return (
        before.find((known) => known.id === id) ?? {
          ...session,
          id,
          kind: 'waiting',
          tool,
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

  function add(event: ConversationEvent): void {
    batch.push(event.type === 'notice' ? { prompt: turn()?.sent?.text, ...event } : event);
    timer ??= setTimeout(flush, batchMs);
    if (!['notice', 'approval', 'decision', 'end'].includes(event.type)) return;
    if (event.type === 'approval') show();
    else flush();
    recordNotes();
    recordWaiting();
  }

  return {
    turn,
    begin,
    add,
    show,
    isAtRest: () => !turn() && (view.rows.at(-1)?.type ?? 'end') === 'end',

    expectNudge(text) {
      const readingsBefore = readings;
      return () => {
        if (readings === readingsBefore && turn()) add({ type: 'user', text, at: Date.now() });
      };
    },

    replace(transcript, ended) {
      flush();
      view = withTranscript(view, transcript, ended);
      readings += 1;
      show();
      recordNotes();
      recordWaiting();
    },

    finish(accepted) {
      const ended = turn();
      if (!ended) return;
      if (ended.sent && readings > 0 && !accepted && !hasArrived(ended.sent, view)) {
        add(ireneNotice('unsent', 'This message did not reach the agent.'));
      }
      show();
      const { id: turnId, origin, sent } = ended;
      const answers = origin && sent ? [{ ...session, turnId, origin, ...answerOf(sent, view) }] : [];
      journal.setState({ turns: otherTurns(), answers: [...journal.getState().answers, ...answers] });
    },

    giveUp(reason) {
      if (turn()) add(ireneNotice('error', reason));
      recordWaiting([]);
    },

    abandon() {
      flush();
      view = { ...view, rows: view.rows.slice(0, turn()?.sent?.after) };
      journal.setState({ turns: otherTurns() });
      show();
    },
  };
}
