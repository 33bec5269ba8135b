import { Hono } from 'hono';
import { z } from 'zod';
import {
  deviceReportSchema,
  directoryListingSchema,
  directoryMadeSchema,
  errandAgentSchema,
  errandRequestSchema,
  runEndSchema,
} from '#shared/worklyn/errand.ts';
import { parseFolderName } from '#shared/worklyn/folder-name.ts';
import { liveStream } from '../../http/live-stream.ts';
import type { Backend, SignedIn } from '../backend.ts';
import { checked, Refusal, readBody } from '../refusal.ts';
import { listDevices, liveDevice, ownDevice, saveDevice } from './devices.ts';
import { createDirectories } from './directories.ts';
import { endRun, interruptRuns, ownRun, startRun, stopRun, takeRun } from './runs.ts';
import { runSource, workSource } from './streams.ts';

const reportSchema = deviceReportSchema.extend({
  agents: z.array(errandAgentSchema.extend({ where: z.array(z.enum(['local', 'cloud'])) })),
});
const takeSchema = z.strictObject({ device: z.string() });
const newFolderSchema = z.strictObject({ parent: z.string(), name: z.string() });
const directoryAnswerSchema = z.union(
  [directoryListingSchema.strict(), directoryMadeSchema],
  'Expected a listing { path, directories }, or the answer to a make { make, path }.',
);

export function errandRoutes(backend: Backend): Hono<SignedIn> {
  const { database, events } = backend;
  const directories = createDirectories(backend);
  const app = new Hono<SignedIn>();

  app.post('/', async (context) => {
    const request = checked(await readBody(context), errandRequestSchema);
    return context.json(startRun(backend, context.var.account, request), 202);
  });

  app.get('/agents', (context) => context.json({ agents: [] }));

  app.get('/devices', (context) => context.json({ devices: listDevices(backend, context.var.account) }));

  app.put('/devices/:id', async (context) => {
    const id = context.req.param('id');
    const report = checked(await readBody(context), reportSchema);
    database.transaction(() => {
      saveDevice(backend, context.var.account, id, report);
      interruptRuns(backend, id, 'running', report.running);
    });
    return context.json(ownDevice(backend, context.var.account, id));
  });

  app.delete('/devices/:id', (context) => {
    const { id } = ownDevice(backend, context.var.account, context.req.param('id'));
    database.transaction(() => {
      database.run('DELETE FROM devices WHERE id = ?', id);
      interruptRuns(backend, id, 'waiting');
      interruptRuns(backend, id, 'running');
    });
    directories.forget(id);
    events.emit(`work:${id}`);
    return context.json({ ok: true });
  });

  app.get('/work/:id', (context) => {
    const { id } = ownDevice(backend, context.var.account, context.req.param('id'));
    return liveStream(context, workSource(backend, directories, context.var.account, id));
  });

  app.get('/directories/:id', async (context) => {
    const { id, home } = liveDevice(backend, context.var.account, context.req.param('id'));
    return context.json(await directories.browse(id, context.req.query('path') ?? home));
  });

  app.post('/directories/:id', async (context) => {
    const folder = checked(await readBody(context), newFolderSchema);
    const name = parseFolderName(folder.name);
    if (!name.ok) throw new Refusal(name.code, name.error);
    const { id } = liveDevice(backend, context.var.account, context.req.param('id'));
    return context.json(await directories.make(id, folder.parent, name.value), 201);
  });

  app.put('/directories/:id', async (context) => {
    const answer = checked(await readBody(context), directoryAnswerSchema);
    directories.answer(ownDevice(backend, context.var.account, context.req.param('id')).id, answer);
    return context.json({ ok: true });
  });

  app.post('/start/:id', async (context) => {
    const { device } = checked(await readBody(context), takeSchema);
    return context.json(takeRun(backend, ownRun(backend, context.var.account, context.req.param('id')), device));
  });

  app.post('/end/:id', async (context) => {
    const end = checked(await readBody(context), runEndSchema);
    return context.json(endRun(backend, ownRun(backend, context.var.account, context.req.param('id')), end));
  });

  app.get('/:id', (context) => {
    const { account, id } = ownRun(backend, context.var.account, context.req.param('id'));
    return liveStream(context, runSource(backend, account, id));
  });

  app.delete('/:id', (context) =>
    context.json(stopRun(backend, ownRun(backend, context.var.account, context.req.param('id')))),
  );

  return app;
}
