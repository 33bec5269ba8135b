import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { IreneClient } from '#shared/irene/client.ts';
import type { Frame, TurnRequest } from '#shared/irene/wire.ts';
import type { Result } from '#shared/result.ts';
import { installFakeAgent } from '../../support/fake-agent.ts';
import { type IreneServerOptions, startIreneServer } from '../../support/irene-server.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

export async function unwrap<Value>(answer: Promise<Result<Value>>): Promise<Value> {
  const result = await answer;
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

/** Sends `request` on a new stream, or attaches when it is a session id. */
export function follow(client: IreneClient, request: TurnRequest | string) {
  const frames: Frame[] = [];
  const connection = new AbortController();
  const listener = { signal: connection.signal, idleMs: 60_000, onFrame: (frame: Frame) => frames.push(frame) };
  const answer = typeof request === 'string' ? client.attach(request, listener) : client.stream(request, listener);
  const all = (type: string) => frames.filter((frame) => frame.type === type).map(({ data }) => data as any);
  return {
    all,
    drop: () => connection.abort(),
    /** Gives the types of all frames. */
    ended: () => unwrap(answer).then(() => frames.map(({ type }) => type).join(' ')),
    text: () => all('content').reduce((text, data) => text + data.text, ''),
    async next(type: string, index = 0) {
      await expect.poll(() => all(type)[index], { interval: 10 }).toBeDefined();
      return all(type)[index];
    },
  };
}

/** A server with one empty session. The fake Claude Code answers unless `options` say otherwise. */
export async function setUp(options: IreneServerOptions = {}) {
  const fake = installFakeAgent(join(scratchFolder(), 'agents'));
  const server = await startIreneServer({ agentPath: fake.folder, ...options });
  onTestFinished(server.close);
  const { client } = server;
  const id = await unwrap(client.newSession());
  return {
    ...server,
    fake,
    id,
    folder: server.folderOf(id),
    send: (message: string, rest?: Partial<TurnRequest>) => follow(client, { message, session_id: id, ...rest }),
    records: async () => (await unwrap(client.transcript(id))).messages as any[],
  };
}
