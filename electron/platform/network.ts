import { app, type Session, session } from 'electron';
import type { Platform } from '../services.ts';
import { netFetch } from './net-fetch.ts';

const CONNECTIONS_PER_HOST = 6;

/** Must run before the app is ready. A process for the network would cost 20 MB, and a hop for every answer. */
export function keepNetworkInProcess(): void {
  const features = [app.commandLine.getSwitchValue('enable-features'), 'NetworkServiceInProcess2'];
  app.commandLine.appendSwitch('enable-features', features.filter(Boolean).join(','));
}

const inMemory = (name: string): Session => session.fromPartition(name, { cache: false });

/**
 * Each Chromium session has its own pool of connections. Lanes share theirs, but two kinds of request get a
 * connection of their own, from pools that grow as needed: a stream, which would hold a shared one for hours,
 * and a POST, which Chromium silently sends again when a reused connection drops before the answer.
 */
export function createNetwork(): Pick<Platform, 'fetchFor' | 'proxyFor'> {
  const pools: { session: Session; open: number }[] = [];

  function fetchAlone(url: string, init: RequestInit, headers: Headers): Promise<Response> {
    const pool = pools.find(({ open }) => open < CONNECTIONS_PER_HOST) ?? {
      session: inMemory(`single-use-${pools.length}`),
      open: 0,
    };
    if (!pools.includes(pool)) pools.push(pool);
    pool.open++;
    headers.set('connection', 'close');
    return netFetch(pool.session, url, { ...init, headers }, () => pool.open--);
  }

  return {
    proxyFor: (url) => inMemory('app').resolveProxy(url),
    fetchFor:
      (lane) =>
      (url, init = {}) => {
        const headers = new Headers(init.headers);
        const alone = init.method === 'POST' || headers.get('accept') === 'text/event-stream';
        return alone ? fetchAlone(url, init, headers) : netFetch(inMemory(lane), url, init, () => {});
      },
  };
}
