import type { z } from 'zod';
import { type CallFailure, type CallOptions, type CallResult, callJson, offline, readFailure } from '../http/call.ts';
import { readEventStream } from '../http/event-stream.ts';
import { route, type Transport, withQuery } from '../http/transport.ts';
import { parseJson } from '../parse-json.ts';
import { failure, success } from '../result.ts';
import * as guesses from './guesses.ts';
import * as wire from './wire.ts';

const SLOW_CALL_MS = 10 * 60_000;

export interface TurnListener {
  signal: AbortSignal;
  idleMs: number;
  onOpen?(): void;
  onFrame(frame: wire.Frame): void;
  onOversized?(fault: CallFailure): void;
}

type Answer<Value = undefined> = Promise<CallResult<Value>>;

export interface IreneClient {
  health(): Answer<wire.Health>;
  run(request: wire.TurnRequest, signal?: AbortSignal): Answer<wire.RunAnswer>;
  /** Succeeds only when the server marks the stream's end: any other end is a drop. Never safe to repeat. */
  stream(request: wire.TurnRequest, listener: TurnListener): Answer;
  attach(sessionId: string, listener: TurnListener): Answer;
  stop(sessionId: string): Answer<{ stopped: boolean }>;
  resume(request: wire.ResumeRequest): Answer;
  nudge(sessionId: string, text: string): Answer;
  tools(): Answer<wire.IreneTool[]>;
  sessions(): Answer<wire.IreneSession[]>;
  newSession(): Answer<string>;
  deleteSession(sessionId: string): Answer;
  transcript(sessionId: string): Answer<wire.Transcript>;
  compact(sessionId: string): Answer;
  context(sessionId: string): Answer<guesses.ContextUse>;
  files(sessionId: string): Answer<wire.WorkspaceFile[]>;
  download(sessionId: string, path: string, signal?: AbortSignal): Answer<Response>;
  upload(sessionId: string, file: File): Answer<wire.Upload>;
  approvals(status?: 'all' | 'pending' | 'allowed' | 'denied'): Answer<wire.ParkedApproval[]>;
  /** Gives the page on which the user connects the account. */
  connectAccount(kit: string): Answer<string>;
  startSignIn(email: string): Answer;
  /** Gives the user's personal key. */
  finishSignIn(email: string, code: string): Answer<string>;
}

export function filePath(session_id: string, path: string): string {
  return withQuery('/files/raw', { session_id, path });
}

export function refuseUpload({ name, size }: File): CallFailure | undefined {
  if (size <= wire.MAX_UPLOAD_BYTES) return undefined;
  return failure('oversized', `${name} is over the limit of ${wire.MAX_UPLOAD_BYTES / 2 ** 20} MB.`);
}

/** The contract makes each line an event, and its examples have none of the blank lines that end one in SSE. */
function eventPerLine(transport: Transport): Transport {
  return async (path, init) => {
    const response = await transport(path, init);
    const spaced = new TransformStream<string, string>({
      transform: (text, controller) => controller.enqueue(text.replaceAll('\n', '\n\n')),
    });
    const text = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(spaced);
    return new Response(text?.pipeThrough(new TextEncoderStream()), response);
  };
}

export function createIreneClient(transport: Transport): IreneClient {
  const post = <Value>(path: string, schema: z.ZodType<Value>, json: unknown, options?: CallOptions): Answer<Value> =>
    callJson(transport, path, schema, { method: 'POST', json, ...options });

  async function command(path: string, json: unknown, options?: CallOptions): Answer {
    const answer = await post(path, wire.acknowledgementSchema, json, options);
    if (!answer.ok) return answer;
    return answer.value.ok ? success() : failure('refused', 'The agent did not accept it.');
  }

  async function readTurn(path: string, json: unknown, { onFrame, ...listener }: TurnListener): Answer {
    const ended = new AbortController();
    const result = await readEventStream(eventPerLine(transport), path, {
      ...listener,
      method: 'POST',
      json,
      signal: AbortSignal.any([listener.signal, ended.signal]),
      onEvent({ data }) {
        if (data.trim() === wire.END_OF_STREAM) return ended.abort();
        const frame = parseJson(data, wire.frameSchema);
        if (frame) onFrame(frame);
        // The contract promises no end marker after this one.
        if (frame?.data.reattach === wire.NO_ACTIVE_RUN) ended.abort();
      },
    });
    if (ended.signal.aborted) return success();
    return result.ok ? offline('the stream ended early') : result;
  }

  return {
    health: () => callJson(transport, '/health', wire.healthSchema, { timeoutMs: 8000 }),
    run: (request, signal) => post('/run', wire.runSchema, request, { signal, timeoutMs: SLOW_CALL_MS }),
    stream: (request, listener) => readTurn('/stream', request, listener),
    attach: (session_id, listener) => readTurn('/attach', { session_id }, listener),
    stop: (session_id) => post('/stop', wire.stopSchema, { session_id }),
    resume: (request) => command('/resume', request),
    nudge: (session_id, text) => command('/nudge', { session_id, text }),
    tools: () => callJson(transport, '/tools', wire.toolsSchema),
    sessions: () => callJson(transport, '/sessions', wire.sessionsSchema),
    newSession: () => post('/sessions/new', guesses.newSessionSchema, {}),
    deleteSession: (id) => command(route`/sessions/${id}`, undefined, { method: 'DELETE' }),
    transcript: (id) => callJson(transport, route`/sessions/${id}/messages`, wire.transcriptSchema),
    compact: (id) => command(route`/sessions/${id}/compact`, {}, { timeoutMs: SLOW_CALL_MS }),
    context: (id) => callJson(transport, route`/sessions/${id}/context`, guesses.contextSchema),
    files: (session_id) => callJson(transport, '/files', wire.filesSchema, { query: { session_id } }),
    approvals: (status = 'pending') => callJson(transport, '/approvals', wire.approvalsSchema, { query: { status } }),
    connectAccount: (kit) => post(route`/me/connect/${kit}/start`, guesses.connectSchema, {}),
    startSignIn: (email) => command('/auth/start', guesses.signIn.startBody(email)),

    async download(session_id, path, signal) {
      try {
        const response = await transport(filePath(session_id, path), { signal });
        return response.ok ? success(response) : readFailure(response);
      } catch (thrown) {
        return offline(thrown);
      }
    },

    async upload(session_id, file) {
      const refusal = refuseUpload(file);
      if (refusal) return refusal;
      const body = new FormData();
      body.set('file', file);
      return post('/files', wire.uploadSchema, undefined, { body, query: { session_id }, timeoutMs: SLOW_CALL_MS });
    },

    async finishSignIn(email, code) {
      const { answerSchema, verifyBody, mintPath, mintHeaders } = guesses.signIn;
      let answer = await post('/auth/verify', answerSchema, verifyBody(email, code));
      if (answer.ok && !answer.value.key && answer.value.token) {
        answer = await post(mintPath, answerSchema, {}, { headers: mintHeaders(answer.value.token) });
      }
      if (!answer.ok) return answer;
      if (answer.value.key) return success(answer.value.key);
      return failure('malformed', 'The agent gave no personal key. Paste one instead.');
    },
  };
}
