import { createBackoff } from '#shared/http/backoff.ts';
import { type CallResult, isTemporary } from '#shared/http/call.ts';
import type { IreneMessage, IreneTurnPhase } from '#shared/ipc/irene.ts';
import type { IreneClient, TurnListener } from '#shared/irene/client.ts';
import { eventOfFrame, eventsOfTranscript, ireneNotice } from '#shared/irene/translate.ts';
import { NO_ACTIVE_RUN } from '#shared/irene/wire.ts';
import { failure, type Result, success } from '#shared/result.ts';
import type { IreneConversation } from './conversation.ts';

/** A stream that stays open this long has a turn behind it, even if it has said nothing. */
const STEADY_MS = 1000;

export const BUSY = failure('busy', 'That session is in the middle of a turn.');

export interface Timings {
  /** A silent stream is reopened after this long. That is harmless while a tool waits. */
  idleMs: number;
  longestRetryMs: number;
}

export interface FollowerOptions {
  sessionId: string;
  client(): IreneClient;
  conversation: IreneConversation;
  timings: Timings;
  signal: AbortSignal;
  /** `reading`: it is not known whether a turn is running. */
  onPhase(phase: IreneTurnPhase | 'reading'): void;
}

export interface Follower {
  /** Transcript, attach, and transcript again, until no turn is left running. */
  follow(): Promise<Result>;
  /** Sends the message once, and follows its turn. `onAnswer` hears as soon as it is refused or past taking back. */
  start(message: IreneMessage, onAnswer: (answer: Result<{ turnId: string }>) => void): Promise<Result>;
  /** Gives up on the present connection and tries again at once. */
  reconnect(): void;
}

export function createFollower({
  sessionId,
  client,
  conversation,
  timings,
  signal,
  onPhase,
}: FollowerOptions): Follower {
  const backoff = createBackoff({ longestMs: timings.longestRetryMs });
  let connection = new AbortController();
  let accepted = false;

  async function listen(
    open: (listener: TurnListener) => Promise<CallResult<undefined>>,
  ): Promise<CallResult<undefined>> {
    connection = new AbortController();
    let steady: NodeJS.Timeout | undefined;
    const markRunning = (): void => {
      conversation.begin();
      onPhase('running');
    };
    const result = await open({
      signal: AbortSignal.any([signal, connection.signal]),
      idleMs: timings.idleMs,
      onOpen() {
        steady = setTimeout(() => {
          markRunning();
          backoff.reset();
        }, STEADY_MS);
      },
      onFrame(frame) {
        if (frame.data.reattach === NO_ACTIVE_RUN) return;
        markRunning();
        const event = eventOfFrame(frame);
        if (event) conversation.add(event);
      },
      // The turn goes on at the agent, and its later approvals must still be heard.
      onOversized({ error }) {
        markRunning();
        const text = `${error} It is left out until the session is next read.`;
        conversation.add(ireneNotice('partial_error', text));
      },
    });
    clearTimeout(steady);
    return result;
  }

  async function read(ended: boolean): Promise<CallResult<undefined>> {
    const transcript = await client().transcript(sessionId);
    if (!transcript.ok) return transcript;
    if (!signal.aborted) conversation.replace(eventsOfTranscript(transcript.value), ended);
    return success();
  }

  async function follow(hasEnded = false): Promise<Result> {
    let ended = hasEnded;
    while (!signal.aborted) {
      if (ended) onPhase('reading');
      let result = await read(ended);
      if (result.ok && !ended) {
        result = await listen((listener) => client().attach(sessionId, listener));
        ended = result.ok;
        // `/attach` never replays, so only a second reading is sure to be whole.
        if (ended && !conversation.isAtRest()) continue;
      }
      if (signal.aborted) break;
      if (result.ok || !conversation.turn() || !isTemporary(result)) {
        if (!result.ok && !isTemporary(result)) conversation.giveUp(result.error);
        conversation.finish(accepted);
        return result;
      }
      conversation.show();
      onPhase('reconnecting');
      if (!connection.signal.aborted) await backoff.wait(signal);
      connection = new AbortController();
    }
    return success();
  }

  async function start(message: IreneMessage, onAnswer: (answer: Result<{ turnId: string }>) => void): Promise<Result> {
    const before = await read(false);
    if (!before.ok || signal.aborted) return before;
    if (conversation.turn()) {
      onAnswer(BUSY);
      return follow();
    }
    const { text, approveAll, approveTools } = message;
    const request = { message: text, session_id: sessionId, approve_all: approveAll, approve_tools: approveTools };
    const taken = success({ turnId: conversation.begin(message).id });
    conversation.add({ type: 'user', text, at: Date.now() });
    conversation.show();
    onPhase('running');

    if (message.unattended) onAnswer(taken);
    const result = message.unattended
      ? await client().run(request, signal)
      : await listen((listener) =>
          client().stream(request, {
            ...listener,
            onOpen() {
              accepted = true;
              listener.onOpen?.();
              onAnswer(taken);
            },
          }),
        );
    // Only the server's own refusal proves that nothing was started. After anything else, look; never send again.
    if (!result.ok && !message.unattended && result.status !== undefined && result.status < 500) {
      conversation.abandon();
      onAnswer(result);
      onPhase('reading');
      return follow();
    }
    if (!result.ok && result.status !== undefined) conversation.add(ireneNotice('partial_error', result.error));
    accepted ||= result.ok;
    onAnswer(taken);
    return follow(result.ok);
  }

  return {
    follow,
    start,
    reconnect() {
      connection.abort();
      backoff.reset();
    },
  };
}
