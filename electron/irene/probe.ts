import type { FoundAgent } from '#shared/ipc/irene.ts';
import { createIreneClient, type IreneClient } from '#shared/irene/client.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { isInTheClear, parseAddress } from '../connections/address.ts';
import { createTransport } from '../connections/transport.ts';
import type { Fetch } from '../services.ts';

export function anonymousClient(fetch: Fetch, url: string, allowPlainHttp: boolean): IreneClient {
  return createIreneClient(createTransport(fetch, () => ({ url, allowPlainHttp, headers: {} })));
}

/** Asks an address who it is. Off this computer HTTPS is tried first, and plain HTTP only when it is allowed. */
export async function probe(fetch: Fetch, address: string, mayUsePlainHttp: boolean): Promise<Result<FoundAgent>> {
  const parsed = parseAddress(address);
  if (!parsed.ok) return parsed;

  async function ask(url: string): Promise<Result<FoundAgent>> {
    const allowPlainHttp = isInTheClear(url);
    const health = await anonymousClient(fetch, url, allowPlainHttp).health();
    if (!health.ok)
      return health.code === 'offline' ? health : failure('invalid', 'No Irene agent answers at that address.');
    const { name, agent, auth_mode } = health.value;
    return success({ url, allowPlainHttp, name: name || agent || new URL(url).host, authMode: auth_mode });
  }

  const url = parsed.value;
  if (!isInTheClear(url)) return ask(url);
  const secure = await ask(url.replace('http:', 'https:'));
  if (secure.ok) return secure;
  if (mayUsePlainHttp) return ask(url);
  return failure('insecure', `${new URL(url).host} does not answer over HTTPS, and plain HTTP is not allowed for it.`);
}
