import { join } from 'node:path';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { except } from 'hono/combine';
import { HTTPException } from 'hono/http-exception';
import { KEY_HEADER } from '#shared/irene/wire.ts';
import { digest, loopbackOnly } from '../http/guard.ts';
import { type Listener, listen } from '../http/listen.ts';
import type { AgentService } from './agent-service.ts';
import { openIreneDatabase } from './database.ts';
import { fileRoutes } from './file-routes.ts';
import { openApiDocument } from './openapi.ts';
import { openPermissions } from './permissions.ts';
import { refuse } from './requests.ts';
import { sessionRoutes } from './session-routes.ts';
import { openSessions } from './sessions.ts';
import { toolRoutes } from './tool-routes.ts';
import { openTranscripts } from './transcripts.ts';
import { turnRoutes } from './turn-routes.ts';
import { createTurns } from './turns.ts';

const NAME = 'Local Irene';
const MAX_JSON_BYTES = 2 ** 20;

export interface IreneOptions {
  /** Holds the database, and a folder for each session. */
  folder: string;
  key: string;
  agents: AgentService;
  preferredPort?: number;
}

/** Closing it stops every turn, and waits until their agents are gone. */
export async function serveIrene({ folder, key, agents, preferredPort }: IreneOptions): Promise<Listener> {
  const database = openIreneDatabase(folder);
  const stores = {
    sessions: openSessions(database, join(folder, 'sessions')),
    transcripts: openTranscripts(database),
    permissions: openPermissions(database),
  };
  const turns = createTurns(stores, agents);
  const onError = (): never => refuse(413, `A request may hold ${MAX_JSON_BYTES / 2 ** 20} MB at most.`);

  const app = new Hono()
    .use(loopbackOnly((context, detail) => context.json({ detail }, 403)))
    .get('/health', (context) => context.json({ ok: true, agent: 'local', name: NAME, auth_mode: 'key' }))
    .get('/openapi.json', (context) => context.json(openApiDocument(NAME)))
    .all('/auth/*', () => refuse(400, 'This agent takes a key, and has no sign-in.'))
    .use((context, next) => {
      const isKnown = digest(context.req.header(KEY_HEADER) ?? '') === digest(key);
      return isKnown ? next() : refuse(401, `Send the local workspace's token in ${KEY_HEADER}.`);
    })
    .post('*', except('/files', bodyLimit({ maxSize: MAX_JSON_BYTES, onError })))
    .all('/me/*', () => refuse(400, 'This agent takes a key, and has no accounts to connect.'))
    .route('/', turnRoutes(stores, turns))
    .route('/', sessionRoutes(stores, turns))
    .route('/', fileRoutes(stores.sessions))
    .route('/', toolRoutes(stores.permissions, agents))
    .notFound((context) => context.json({ detail: 'There is no such route.' }, 404))
    .onError((error, context) =>
      context.json({ detail: error.message }, error instanceof HTTPException ? error.status : 500),
    );

  const listener = await listen(app, preferredPort);
  return {
    ...listener,
    async close() {
      await Promise.all([listener.close(), turns.stopAll()]);
      database.close();
    },
  };
}
