import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { callFor, DIALECTS, type Step } from './dialects.ts';

/** Text that reaches the output limit. */
type Cut = { cut: string };

export interface ScriptedModel {
  url: string;
  /** The path and body of each request since the last `script`. */
  requests: string[];
  /** The model makes one call a reply, then gives `answer`; or, for a number, refuses with that HTTP status. */
  script(steps: (Step | Cut)[], answer: string | number): void;
  close(): void;
}

/** A model on loopback that speaks the APIs of all four agents and does as it was told. */
export async function startScriptedModel(): Promise<ScriptedModel> {
  const requests: string[] = [];
  let plan: { steps: (Step | Cut)[]; answer: string | number } = { steps: [], answer: 'Nothing was scripted.' };

  const server = createServer(async (request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const body = await readText(request);
    if (request.method === 'POST') requests.push(`${path} ${body}`);
    const dialect = DIALECTS.find((candidate) => candidate.path.test(path));
    if (!dialect || request.method !== 'POST') return void response.writeHead(404).end();
    if (typeof plan.answer === 'number') {
      const error = { code: plan.answer, message: 'The scripted model refuses.' };
      return void response
        .writeHead(plan.answer, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error }));
    }
    // Agents also ask for titles and the like, and offer no tools then.
    const step = /"tools":\[\{/.test(body) ? plan.steps.shift() : undefined;
    const events =
      step && 'cut' in step
        ? dialect.reply(step.cut, undefined, true)
        : dialect.reply(step ? 'One moment.' : plan.answer, step && callFor(dialect, step));
    if (path.endsWith(':generateContent')) return void response.end(JSON.stringify(events[0]));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) {
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    script(steps, answer) {
      requests.length = 0;
      plan = { steps: [...steps], answer };
    },
    close: () => server.close().closeAllConnections(),
  };
}
