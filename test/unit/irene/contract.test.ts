import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createIreneClient, type IreneClient, type TurnListener } from '#shared/irene/client.ts';
import { eventsOfTranscript } from '#shared/irene/translate.ts';
import { EMPTY_VIEW, withEvents } from '#shared/irene/view.ts';
import { type Frame, MAX_UPLOAD_BYTES } from '#shared/irene/wire.ts';

const CONTRACT = new URL('../../../../shared/contracts/irene-api.md', import.meta.url);

/** How the client makes each request, given the body that the contract's example sends. */
const CALLS: Record<string, (client: IreneClient, body: any, listener: TurnListener) => Promise<any>> = {
  'POST /run': (client, body) => client.run(body),
  'POST /stream': (client, body, listener) => client.stream(body, listener),
  'POST /attach': (client, body, listener) => client.attach(body.session_id, listener),
  'POST /stop': (client, body) => client.stop(body.session_id),
  'POST /resume': (client, body) => client.resume(body),
  'POST /nudge': (client, body) => client.nudge(body.session_id, body.text),
  'GET /tools': (client) => client.tools(),
  'GET /sessions': (client) => client.sessions(),
  'GET /sessions/{sid}/messages': (client) => client.transcript('{sid}'),
  'GET /files': (client) => client.files('s'),
  'POST /files': (client) => client.upload('s', new File(['x'], 'report.pdf')),
  'GET /approvals': (client) => client.approvals(),
  'GET /health': (client) => client.health(),
};

async function exchange(endpoint: string, answer: string, body?: unknown) {
  const frames: Frame[] = [];
  const sent: unknown[] = [];
  const client = createIreneClient(async (path, init) => {
    sent.push(
      `${init?.method ?? 'GET'} ${decodeURI(path).split('?')[0]}`,
      typeof init?.body === 'string' ? JSON.parse(init.body) : undefined,
    );
    return new Response(answer, {
      headers: { 'content-type': answer.startsWith('data:') ? 'text/event-stream' : 'application/json' },
    });
  });
  const listener = {
    signal: new AbortController().signal,
    idleMs: 60_000,
    onFrame: (frame: Frame) => frames.push(frame),
  };
  return { result: await CALLS[endpoint]?.(client, body, listener), frames, sent };
}

if (!existsSync(CONTRACT))
  console.warn('Skipped: the examples of the Irene contract, irene-api.md, which is not beside the checkout.');

describe.runIf(existsSync(CONTRACT))('the contract’s own examples', () => {
  const sections = existsSync(CONTRACT) ? readFileSync(CONTRACT, 'utf8').split('\n### ').slice(1) : [];
  const examples = sections.map((section) => ({
    endpoint: section.slice(0, section.indexOf('\n')),
    body: /-d '(.*)'/.exec(section)?.[1],
    answer: /Response.*:\n```.*\n([^`]*)```/.exec(section)?.[1] ?? '',
  }));

  test('every endpoint has a call', () => expect(examples.map(({ endpoint }) => endpoint)).toEqual(Object.keys(CALLS)));

  test.each(examples)('$endpoint', async ({ endpoint, body, answer }) => {
    const { result, frames, sent } = await exchange(endpoint, answer, body && JSON.parse(body));
    expect(sent).toEqual([endpoint, body && JSON.parse(body)]);
    expect(result).toMatchObject({ ok: true });
    expect(frames).toHaveLength(answer.match(/^data: \{/gm)?.length ?? 0);
    if (Array.isArray(result.value)) expect(result.value).toHaveLength(1);
    if (endpoint.endsWith('/messages')) {
      const { rows } = withEvents(EMPTY_VIEW, eventsOfTranscript(result.value));
      expect(rows.map(({ type }) => type)).toEqual(['user', 'reasoning', 'toolCall', 'text', 'end']);
    }
  });
});

test.each(['\n', '\r\n', '\n\n', '\r\n\r\n'])('events parted by %j are all read, past a bad one', async (gap) => {
  const lines = [
    'data: {"type":"content","data":{"text":"a"}}',
    'data: {oops',
    'data: {"type":"later"}',
    'data: [DONE]',
    '',
  ];
  const { result, frames } = await exchange('POST /attach', lines.join(gap), { session_id: 's' });
  expect([result.ok, frames.map(({ type }) => type)]).toEqual([true, ['content', 'later']]);
});

test('a stream with no end mark is a drop', async () => {
  expect((await exchange('POST /stream', 'data: {"type":"session"}\n\n', { message: 'Go' })).result).toMatchObject({
    code: 'offline',
  });
});

test('times are seconds, and an entry that does not fit hides no other', async () => {
  const { result } = await exchange('GET /sessions', '{"sessions":[7,{"id":"a","name":null,"updated_at":1.5}]}');
  expect(result.value).toEqual([{ id: 'a', name: '', updated_at: 1500 }]);
});

test('a file over the limit is refused before it is sent', async () => {
  const client = createIreneClient(() => expect.unreachable());
  const refusal = await client.upload('s', new File([new Uint8Array(MAX_UPLOAD_BYTES + 1)], 'film.mp4'));
  expect(refusal).toMatchObject({ code: 'oversized', error: 'film.mp4 is over the limit of 25 MB.' });
});
