import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';

const LOOPBACK = '127.0.0.1';
/** Longer than the gap between heartbeats, so that a request never meets a connection as it is being closed. */
const KEEP_ALIVE_MS = 120_000;

export interface Listener {
  url: string;
  port: number;
  /** Ends open streams too. */
  close(): Promise<void>;
}

async function bind(server: Server, port: number): Promise<void> {
  await once(server.listen(port, LOOPBACK), 'listening');
}

/** To limit a body of unknown length, Hono copies the request, which the Node adapter's light stand-in cannot do. */
function copyable(request: Request): Request {
  const { url, method, headers } = request;
  if (method === 'GET' || method === 'HEAD' || headers.has('content-length')) return request;
  return new Request(url, { method, headers, body: request.body, signal: request.signal, duplex: 'half' });
}

/** Serves on loopback only: on `preferredPort` when it is free, and on any free port otherwise. */
export async function listen(
  app: { fetch(request: Request): Response | Promise<Response> },
  preferredPort = 0,
): Promise<Listener> {
  const handle = getRequestListener((request) => app.fetch(copyable(request)), { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handle);
  await bind(server, preferredPort).catch(() => bind(server, 0));
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${LOOPBACK}:${port}`,
    port,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
