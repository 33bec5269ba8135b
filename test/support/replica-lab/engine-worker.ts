import { expose, proxy } from 'comlink';
import { createEngine, TIMINGS } from '#renderer/replica/engine.ts';
import { workerIndexHost } from '#renderer/replica/search/index-host.ts';
import { relayTransport } from '#shared/http/relay.ts';

expose(({ name, userId, timings, pageSize, clockErrorMs = 0, pending = { revision: 0, edits: [] } }, onNotice) => {
  const relay = relayTransport(name);
  const trueNow = Date.now;
  Date.now = () => trueNow() + clockErrorMs;
  return proxy(
    createEngine({
      userId,
      pending,
      onNotice,
      keepLost: (items) => onNotice({ type: 'lost', items }),
      databaseName: name,
      indexHost: workerIndexHost(name),
      // Small pages give a few atoms the many round trips of a large account.
      transport: (path, init) => relay(pageSize ? path.replace('limit=200', `limit=${pageSize}`) : path, init),
      timings: { ...TIMINGS, ...timings },
      signal: new AbortController().signal,
    }),
  );
});
