import type { ServerChoice } from '#shared/ipc/workspaces.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { isInTheClear, parseAddress, parseHeaderValue } from './address.ts';
import type { Endpoint } from './transport.ts';

export type Server = Omit<ServerChoice, 'privateFile'>;

export function worklynEndpoint({ url, appId, allowPlainHttp }: Server, token: string): Endpoint {
  return { url, allowPlainHttp, headers: { authorization: `Bearer ${token}`, ...(appId && { 'x-app-id': appId }) } };
}

/** Cleans what was typed, and refuses plain HTTP that the user has not allowed. */
export function parseServer(typed: Server): Result<Server> {
  const url = parseAddress(typed.url);
  if (!url.ok) return url;
  const appId = parseHeaderValue(typed.appId, 'app id');
  if (!appId.ok) return appId;
  const inTheClear = isInTheClear(url.value);
  if (inTheClear && !typed.allowPlainHttp) {
    return failure('plainHttp', `${url.value} is not encrypted, so anyone on the network could read your token.`);
  }
  return success({ url: url.value, appId: appId.value, allowPlainHttp: inTheClear });
}

export function parseToken(typed: string): Result<string> {
  const token = parseHeaderValue(typed, 'token');
  return token.ok && !token.value ? failure('invalid', 'Paste a token first.') : token;
}
