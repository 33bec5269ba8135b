import { EventEmitter, on, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';

export const PIPE_SWITCH = '--remote-debugging-pipe';

/** DevTools messages are JSON, each ended by a zero byte, on a child's descriptors 3 and 4. */
function openProtocol({ stdio: [, , , input, output] }) {
  const messages = new EventEmitter();
  let [lastId, rest] = [0, ''];
  output.setEncoding('utf8').on('data', (text) => {
    const parts = (rest + text).split('\0');
    rest = parts.pop();
    for (const message of parts.map((part) => JSON.parse(part))) messages.emit(message.id ?? message.method, message);
  });
  for (const pipe of [input, output]) pipe.on('error', () => {});
  async function send(method, params, sessionId = undefined) {
    const id = ++lastId;
    input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(messages, id);
    if (error) throw new Error(error.message);
    return result;
  }
  return { messages, send };
}

/**
 * Runs code in the window of a spawned Electron, and watches nothing. Playwright would record every response and
 * attach to every worker, which slows both a launch and a sync.
 */
export async function attachPage(child) {
  const { messages, send } = openProtocol(child);
  const changes = on(messages, 'Target.targetInfoChanged');
  await send('Target.setDiscoverTargets', { discover: true });
  const isLoaded = ({ type, url }) => type === 'page' && /^(companion|data):/.test(url);
  let target = (await send('Target.getTargets', {})).targetInfos.find(isLoaded);
  while (!target) target = [(await changes.next()).value[0].params.targetInfo].find(isLoaded);
  await Promise.all([changes.return(), send('Target.setDiscoverTargets', { discover: false })]);
  const { sessionId } = await send('Target.attachToTarget', { targetId: target.targetId, flatten: true });

  async function evaluate(work, input = undefined) {
    const expression = `(${work})(${JSON.stringify(input)})`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await send('Runtime.evaluate', options, sessionId);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }
  // The target has its address before the document that it starts with is replaced.
  while (await evaluate(() => location.protocol === 'about:').catch(() => true)) await delay(5);
  return { evaluate, waitForTimeout: delay };
}
