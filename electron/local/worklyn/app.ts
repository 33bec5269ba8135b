import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { loopbackOnly } from '../http/guard.ts';
import { requireSignIn } from './accounts.ts';
import { adminRoutes } from './admin.ts';
import { atomRoutes } from './atoms/routes.ts';
import type { Backend, SignedIn } from './backend.ts';
import { errandRoutes } from './errands/routes.ts';
import { bucketRoutes, fileRoutes } from './files/routes.ts';
import { inviteRoutes } from './invites.ts';
import { messageRoutes } from './messages/routes.ts';
import { publicPages } from './pages.ts';
import { answerRefusal, busyBecause, Refusal } from './refusal.ts';

const isErrandPath = (path: string): boolean => path.startsWith('/errand');

function limitBodies(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError(context) {
      const code = isErrandPath(context.req.path) ? 'invalid' : 'tooLarge';
      throw new Refusal(code, `A request can be at most ${maxSize / 2 ** 20} MiB.`);
    },
  });
}

/** The order matters: each route is behind every guard above it. */
export function createApp(backend: Backend, firstAccount: string): Hono<SignedIn> {
  const app = new Hono<SignedIn>({ strict: false });

  app.use(loopbackOnly((context, reason) => answerRefusal(context, new Refusal('forbidden', reason))));
  app.use((context, next) => {
    // A quiet patch leaves the ETag as it was, so a client's cache must not answer for the server.
    context.header('cache-control', 'no-store');
    context.header('x-content-type-options', 'nosniff');
    return next();
  });
  app.get('/healthz', (context) => context.text('ok'));
  app.route('/', publicPages());
  app.route('/bucket', bucketRoutes(backend));

  app.use(requireSignIn(backend));
  app.on(['POST', 'PUT'], '*', limitBodies(backend.limits.bodyBytes));
  app.get('/auth/me', (context) => context.json({ userId: context.var.account }));
  app.route('/', atomRoutes(backend));
  app.route('/', messageRoutes(backend));
  app.route('/errand', errandRoutes(backend));
  app.route('/files', fileRoutes(backend));
  app.route('/s', inviteRoutes(backend));
  app.route('/local', adminRoutes(backend, firstAccount));

  app.notFound((context) => answerRefusal(context, new Refusal('notFound', 'There is no such route.')));
  app.onError((thrown, context) => {
    if (thrown instanceof Refusal) return answerRefusal(context, thrown);
    // A caller that hangs up in mid-request is no fault of the server's.
    if (!context.req.raw.signal.aborted) backend.onFault(thrown);
    const refusal = busyBecause(thrown);
    if (isErrandPath(context.req.path)) return context.json({ ok: false, error: refusal.message }, 502);
    return answerRefusal(context, refusal);
  });
  return app;
}
