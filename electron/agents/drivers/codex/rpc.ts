import { noop } from 'es-toolkit';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import type { AgentLink } from '../driver.ts';

const messageSchema = z.looseObject({});

export interface Rpc {
  read(line: string): void;
  call<Result>(method: string, params: object, schema: z.ZodType<Result>): Promise<Result>;
  notify(method: string): void;
  /** Takes a notification or a request. One that does not fit `schema` is ignored, or answered with an error. */
  on<Params>(method: string, schema: z.ZodType<Params>, handle: (params: Params) => unknown): void;
}

export function openRpc({ send }: AgentLink): Rpc {
  const quietly = { errorListener: noop };
  const peer = new JSONRPCServerAndClient(new JSONRPCServer(quietly), new JSONRPCClient(send), quietly);
  return {
    // Codex leaves out the protocol's version.
    read: (line) => void peer.receiveAndSend({ ...parseJson(line, messageSchema), jsonrpc: '2.0' }).catch(noop),
    notify: (method) => peer.notify(method, undefined),
    on: (method, schema, handle) => peer.addMethod(method, (params) => handle(schema.parse(params))),
    async call(method, params, schema) {
      const result = schema.safeParse(await peer.request(method, params));
      if (!result.success) throw new Error(`This version answers ${method} in a form that the app does not know.`);
      return result.data;
    },
  };
}
