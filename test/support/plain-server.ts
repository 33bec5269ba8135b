import { once } from 'node:events';
import { createServer } from 'node:http';

/** A loopback server that answers with `handle`, and records its requests. */
export async function startPlainServer(handle, port = 0) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

export function answerJson(response, body, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
