import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, Hono } from 'hono';
import type { ToolCall } from '#shared/conversation/events.ts';
import { noActiveRun, streamTurn } from './event-stream.ts';
import { BODIES, endUserOf, ownSession, readBody, refuse, requireOwner } from './requests.ts';
import type { RunningTurn, Stores, Turns } from './turns.ts';

/** Enough for an agent that obeys, so that a message can follow at once. One that does not never delays the answer. */
const STOP_WAIT_MS = 500;

export function turnRoutes({ sessions, transcripts }: Stores, turns: Turns): Hono {
  async function start(context: Context, onParked?: (call: ToolCall) => void): Promise<RunningTurn> {
    const request = await readBody(context, BODIES.turn);
    const session = request.session_id
      ? ownSession(context, sessions, request.session_id)
      : sessions.create(endUserOf(context));
    return turns.start(session, request, onParked);
  }

  const runningIn = (context: Context, id: string): RunningTurn | undefined =>
    turns.running(ownSession(context, sessions, id).id);

  return new Hono()
    .post('/stream', async (context) => streamTurn(await start(context)))

    .post('/run', async (context) => {
      const parked: ToolCall[] = [];
      const { live, ended } = await start(context, (call) => parked.push(call));
      const outcome = await ended;
      const session_id = live.sessionId;
      if (outcome.status === 'failed') return context.json({ detail: outcome.error, session_id }, 502);
      const denied = outcome.denials.filter(({ tool }) => !parked.some(({ name }) => name === tool));
      return context.json({
        answer: outcome.answer,
        session_id,
        usage: outcome.usage ?? {},
        awaiting_approval: parked.map(({ name, input }) => ({ tool_name: name, args: input })),
        denied: denied.map(({ tool, detail }) => ({ tool_name: tool, detail })),
      });
    })

    .post('/attach', async (context) => {
      const turn = runningIn(context, (await readBody(context, BODIES.session)).session_id);
      return turn ? streamTurn(turn) : noActiveRun();
    })

    .post('/stop', async (context) => {
      const { id } = ownSession(context, sessions, (await readBody(context, BODIES.session)).session_id);
      const { wasLive, idle } = turns.stop(id);
      await Promise.race([idle, sleep(STOP_WAIT_MS)]);
      return context.json({ ok: true, stopped: wasLive });
    })

    .post('/resume', async (context) => {
      const request = await readBody(context, BODIES.resume);
      const { session_id, tool_call_id, decision, tool, payload } = request;
      const pause = runningIn(context, session_id)?.live.pauses.get(tool_call_id);
      if (!pause) refuse(409, 'That tool call is not waiting for a decision.');
      if (decision === 'allow_everywhere') requireOwner(context);
      if (tool && tool !== pause.state.name) refuse(422, `The tool that waits is ${pause.state.name}.`);
      if (decision === 'answer' && !payload) refuse(422, 'An answer needs a payload.');
      pause.decide(request);
      return context.json({ ok: true, decision });
    })

    .post('/nudge', async (context) => {
      const { session_id, text } = await readBody(context, BODIES.nudge);
      const live = runningIn(context, session_id)?.live;
      if (!live || live.stop.signal.aborted) refuse(409, 'No turn is running in this session.');
      transcripts.add(session_id, 'user', { text });
      if (!(await live.steer?.({ text }))) live.nudges.push(text);
      return context.json({ ok: true });
    });
}
