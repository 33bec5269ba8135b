import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { chatCompletions } from './chat-completions.ts';
import { callFor, type Dialect, type ScriptedCall } from './dialects.ts';
import { gemini } from './gemini.ts';
import { responses } from './responses.ts';

const DIALECTS = [anthropic, responses, chatCompletions, gemini];

export type Reply = (
  | ScriptedCall
  /** Text with no tool call. It may be empty. */
  | { say: string }
  /** Text that reaches the output limit. */
  | { cut: string }
  | { refusal: string }
  /** An HTTP error. */
  | { status: number }
  /** A 429 that lasts until then, in milliseconds since 1970. */
  | { limitedUntil: number }
) & {
  /** The request is recorded at once, and answered when this resolves. */
  heldUntil?: Promise<unknown>;
};

export interface ScriptedModel {
  url: string;
  /** The path and body of each request since the last `script`. */
  requests: string[];
  /** The model gives each of `steps` once, then `answer` for good. A number is an HTTP error, for every request. */
  script(steps: Reply[], answer: string | number | Reply): void;
  /** Until the next `script`, requests that contain `mark` get these first. It tells a subagent from its parent. */
  scriptFor(mark: string, steps: Reply[]): void;
  /** Each `Authorization` header that was sent. */
  authorizations: Set<string | undefined>;
  close(): void;
}

function sendError(response: ServerResponse, status: number, body?: object, headers?: object): void {
  const error = { code: status, message: 'The scripted model refuses.' };
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body ?? { error }));
}

function eventsOf(dialect: Dialect, reply: Exclude<Reply, { status: number } | { limitedUntil: number }>): object[] {
  if ('say' in reply) return dialect.reply(reply.say);
  if ('cut' in reply) return dialect.reply(reply.cut, undefined, 'cut');
  if ('refusal' in reply) return dialect.reply(reply.refusal, undefined, 'refusal');
  return dialect.reply('One moment.', callFor(dialect, reply));
}

function send(response: ServerResponse, path: string, dialect: Dialect, reply: Reply): void {
  if ('status' in reply) {
    sendError(response, reply.status);
  } else if ('limitedUntil' in reply) {
    const { headers, body } = dialect.usageLimit?.(reply.limitedUntil) ?? {};
    sendError(response, 429, body, { 'retry-after': Math.ceil((reply.limitedUntil - Date.now()) / 1000), ...headers });
  } else if (path.endsWith(':generateContent')) {
    response.end(JSON.stringify(eventsOf(dialect, reply)[0]));
  } else {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of eventsOf(dialect, reply)) {
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}

/** A model on loopback that speaks the APIs of all four agents and does as it was told. */
export async function startScriptedModel(): Promise<ScriptedModel> {
  const requests: string[] = [];
  const authorizations = new Set<string | undefined>();
  let plan: { steps: Reply[]; answer: Reply; aside?: { mark: string; steps: Reply[] } } = {
    steps: [],
    answer: { say: 'Nothing was scripted.' },
  };

  const server = createServer(async (request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const body = await readText(request);
    if (request.method === 'POST') requests.push(`${path} ${body}`);
    authorizations.add(request.headers.authorization);
    const dialect = DIALECTS.find((candidate) => candidate.path.test(path));
    if (!dialect || request.method !== 'POST') return void response.writeHead(404).end();
    const { steps } = plan.aside && body.includes(plan.aside.mark) ? plan.aside : plan;
    // Agents also ask for titles and the like, and offer no tools then.
    const reply = (/"tools":\[\{/.test(body) && steps.shift()) || plan.answer;
    await reply.heldUntil;
    send(response, path, dialect, reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    authorizations,
    scriptFor(mark, steps) {
      plan.aside = { mark, steps: [...steps] };
    },
    script(steps, answer) {
      requests.length = 0;
      if (typeof answer === 'number') plan = { steps: [], answer: { status: answer } };
      else plan = { steps: [...steps], answer: typeof answer === 'string' ? { say: answer } : answer };
    },
    close: () => server.close().closeAllConnections(),
  };
}
