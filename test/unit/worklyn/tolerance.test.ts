import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Transport } from '#shared/http/transport.ts';
import { dueDateOf, isAtom } from '#shared/worklyn/atom.ts';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { streamChat } from '#shared/worklyn/chat.ts';
import { followWork } from '#shared/worklyn/errand-events.ts';
import { readLinkAt } from '#shared/worklyn/files-client.ts';
import { readInbox } from '#shared/worklyn/message-client.ts';
import { followChanges, pullChanges, pushPatches } from '#shared/worklyn/sync-client.ts';

const TIME = '2026-01-01T00:00:00Z';
const NEWER = { id: 'a', type: 'hologram', created: TIME, updated: TIME, role: 'curator', colour: 'red' };
const BROKEN = [
  null,
  'text',
  { ...NEWER, id: '' },
  { ...NEWER, updated: 'soon' },
  { ...NEWER, name: 5 },
  { ...NEWER, parents: [1] },
];

const answering =
  (body: unknown): Transport =>
  async () =>
    Response.json(body);
const streaming =
  (...events: string[]): Transport =>
  async () =>
    new Response(events.map((event) => `${event}\n\n`).join(''), { headers: { 'content-type': 'text/event-stream' } });

test('a page and a pull keep what is new, and set aside what is malformed', async () => {
  const page = await listAtoms(answering({ atoms: [...BROKEN, NEWER], more: false, extra: 1 }), {});
  expect(page).toEqual({ ok: true, value: { atoms: [NEWER], malformed: BROKEN, more: false } });

  const changes = [
    { cursor: 8, atom: NEWER },
    { cursor: 9, gone: 'b' },
  ];
  const malformed = [null, { cursor: 1 }, { atom: NEWER }, ...BROKEN.map((atom) => ({ cursor: 2, atom }))];
  const pull = await pullChanges(answering({ changes: [...malformed, ...changes], cursor: 9, more: false }), 0);
  expect(pull).toEqual({ ok: true, value: { changes, malformed, cursor: 9, more: false, reload: false } });
});

test('an answer that could make a reader loop or mix up its edits is malformed', async () => {
  expect(await listAtoms(answering({ atoms: [], more: true }), {})).toMatchObject({ code: 'malformed' });
  const patches = [{ opId: '1', id: 'a', type: 'note' }];
  for (const answers of [[], [{ opId: '2', status: 'applied', atom: NEWER, cursor: 1 }]]) {
    expect(await pushPatches(answering(answers), { patches })).toMatchObject({ code: 'malformed' });
  }
});

test('no value in any field makes reading a page fail', async () => {
  const field = fc.constantFrom(
    'id',
    'type',
    'created',
    'parent',
    'parents',
    'refs',
    'deleted',
    'expiresAt',
    'metadata',
  );
  const entry = fc.oneof(
    fc.jsonValue(),
    fc.tuple(field, fc.jsonValue()).map(([key, value]) => ({ ...NEWER, [key]: value })),
  );
  const property = fc.asyncProperty(fc.array(entry), async (atoms) => {
    const page = await listAtoms(answering({ atoms, more: false }), {});
    expect(page.ok && [page.value.atoms.every(isAtom), page.value.atoms.length + page.value.malformed.length]).toEqual([
      true,
      atoms.length,
    ]);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('streams go on past malformed and unknown events', async () => {
  const events: unknown[] = [];
  const options = {
    idleMs: 60_000,
    onEvent: (event: unknown) => events.push(event),
    onSetAside: () => events.push('set aside'),
  };
  await followChanges(
    streaming('event: change\nid: 4\ndata: {', 'event: news\ndata: {}', 'event: head\ndata: {"head":4}'),
    0,
    options,
  );
  expect(events.splice(0)).toEqual([
    { type: 'malformed', data: '{', cursor: 4 },
    { type: 'head', head: 4 },
  ]);

  await followWork(
    streaming(
      'data: {"type":"dance"}',
      'data: {"type":"stop","id":"a"}',
      'event: stop\ndata: {"type":"stop","id":"b"}',
    ),
    'laptop',
    options,
  );
  expect(events).toEqual(['set aside', { type: 'stop', id: 'a' }, { type: 'stop', id: 'b' }]);
});

test('a chat reply is complete only with its [DONE]', async () => {
  const piece = (content: string | null): string => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}`;
  const chat = async (...events: string[]): Promise<string[]> => {
    const pieces: string[] = [];
    const result = await streamChat(
      streaming(...events),
      { provider: 'groq', messages: [] },
      { onText: (text) => pieces.push(text) },
    );
    return [pieces.join(''), result.ok ? 'complete' : result.error];
  };
  expect(await chat(piece(null), piece('Hel'), ': wait', piece('lo'), 'data: [DONE]')).toEqual(['Hello', 'complete']);
  expect(await chat(piece('Hel'))).toEqual(['Hel', expect.stringContaining('cut off')]);
  expect(await chat('data: {"error":{"message":"Overloaded"}}', 'data: [DONE]')).toEqual(['', 'Overloaded']);
});

test("a file's address in a message never chooses the server", async () => {
  const asked: string[] = [];
  const transport: Transport = async (path) => {
    asked.push(path);
    return Response.json({ url: 'https://example.com/signed' });
  };
  for (const url of ['/files/a', 'https://example.org/api/files/a', '//example.org/files/a'])
    await readLinkAt(transport, url);
  expect(asked).toEqual(['/files/a', '/files/a', '/files/a']);
});

test('null is absent in every field of an atom, and metadata is kept as written', async () => {
  const optional = [
    'ownerId',
    'parent',
    'parents',
    'refs',
    'name',
    'content',
    'src',
    'status',
    'deleted',
    'expiresAt',
    'metadata',
  ];
  const nulls = Object.fromEntries(optional.map((field) => [field, null]));
  const metadata = { kept: null, dueDate: { year: 2026, month: 1, day: 2, hour: null } };
  const atoms = [
    { ...NEWER, ...nulls },
    { ...NEWER, refs: { a: null, b: 'b' }, parents: [null, 'c'], metadata },
  ];
  const clean = [NEWER, { ...NEWER, refs: { b: 'b' }, parents: ['c'], metadata }];
  const page = await listAtoms(answering({ atoms, before: null, after: null, more: false }), {});
  expect(page).toEqual({ ok: true, value: { atoms: clean, malformed: [], more: false } });
  expect(dueDateOf({ metadata })).toEqual({ year: 2026, month: 1, day: 2 });

  const changes = [
    { cursor: 1, atom: atoms[0], gone: null },
    { cursor: 2, atom: null, gone: 'b' },
  ];
  const pull = await pullChanges(answering({ changes, cursor: 2, more: false, reload: null }), 0);
  expect(pull).toMatchObject({ value: { changes: [{ atom: NEWER }, { gone: 'b' }], malformed: [], reload: false } });
});

test('null is absent in other answers and events, and one odd entry leaves the rest of its list', async () => {
  const run = {
    id: 'r',
    account: 'a',
    where: 'local',
    agent: 'codex',
    prompt: 'Go',
    status: 'waiting',
    startedAt: TIME,
  };
  const withNulls = { ...run, model: null, folder: null, thread: null, endedAt: null, reply: { kind: null } };
  const events = [];
  await followWork(streaming(`data: ${JSON.stringify({ type: 'run', run: withNulls })}`), 'laptop', {
    idleMs: 60_000,
    onEvent: (event) => events.push(event),
  });
  expect(events).toEqual([{ type: 'run', run: { ...run, reply: {} } }]);

  const messages = [null, { id: 5 }, { id: 'm', created: TIME, from: null, text: null, file: null }];
  expect(await readInbox(answering({ messages, before: null, more: false }))).toMatchObject({
    value: { messages: [{ id: 'm', text: '', from: 'other' }] },
  });
});

test('an odd answer to one patch concerns only that patch', async () => {
  const patches = ['1', '2', '3', '4'].map((opId) => ({ opId, id: 'a', type: 'note' }));
  const answers = [
    null,
    { opId: '2', status: 'applied', atom: { ...NEWER, name: 5 }, cursor: 1 },
    { opId: '3', status: 'refused', code: 'forbidden', message: null },
    { opId: '4', status: 'applied', atom: { ...NEWER, content: null }, cursor: 2, was: null },
  ];
  expect((await pushPatches(answering(answers), { patches })).value).toMatchObject([
    { opId: '1', code: 'busy' },
    { status: 'applied', cursor: 1, atom: { id: 'a' } },
    { code: 'forbidden', message: expect.stringContaining('no reason') },
    { status: 'applied', cursor: 2, atom: NEWER },
  ]);
});
