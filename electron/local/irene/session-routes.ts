import { type Context, Hono } from 'hono';
import { endUserOf, ownSession, refuse } from './requests.ts';
import type { Stores, Turns } from './turns.ts';

// The agents do not all say how full their model's window is, or how large, so both are estimates.
const CHARACTERS_PER_TOKEN = 4;
const ASSUMED_WINDOW_TOKENS = 200_000;

export function sessionRoutes({ sessions, transcripts }: Stores, turns: Turns): Hono {
  const named = (context: Context) => ownSession(context, sessions, context.req.param('sid'));

  return new Hono()
    .get('/sessions', (context) => {
      const own = sessions.listFor(endUserOf(context));
      return context.json({ sessions: own.map(({ id, name, updatedAt }) => ({ id, name, updated_at: updatedAt })) });
    })

    .post('/sessions/new', (context) => context.json({ session_id: sessions.create(endUserOf(context)).id }))

    .delete('/sessions/:sid', async (context) => {
      const { id } = named(context);
      await turns.stop(id).idle;
      await sessions.remove(id);
      return context.json({ ok: true });
    })

    .get('/sessions/:sid/messages', (context) => {
      const { id } = named(context);
      const [pause] = turns.running(id)?.live.pauses.values() ?? [];
      return context.json({ session_id: id, messages: transcripts.read(id), pause_state: pause?.state ?? null });
    })

    .post('/sessions/:sid/compact', async (context) => {
      const problem = await turns.compact(named(context).id);
      return problem ? refuse(502, `The session was not compacted. ${problem}`) : context.json({ ok: true });
    })

    .get('/sessions/:sid/context', (context) => {
      const used = Math.ceil(named(context).contextCharacters / CHARACTERS_PER_TOKEN);
      return context.json({ used, limit: ASSUMED_WINDOW_TOKENS, estimated: true });
    });
}
