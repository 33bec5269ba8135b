import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { callJson } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { failure, type Result, success } from '#shared/result.ts';

// The contract names these two routes but not their bodies. Every guess about them is in this file.

const LINK_LIFETIME_MS = 10 * 60_000;
const DEFAULT_POLL_SECONDS = 2;
const DECLINED = [403, 410];

const answerSchema = z.record(z.string(), z.unknown());

function firstText(answer: Record<string, unknown>, ...names: string[]): string | undefined {
  return names.map((name) => answer[name]).find((value): value is string => typeof value === 'string' && value !== '');
}

/** Asks the sign-in service for a link, has the user open it, and waits for the token that their approval releases. */
export async function tokenByLink(
  transport: Transport,
  { appId, openLink, signal }: { appId: string; openLink(url: string): void; signal: AbortSignal },
): Promise<Result<string>> {
  const cancelled = failure('cancelled', 'Sign-in was cancelled.');
  const post = (path: string, json: object): ReturnType<typeof callJson<Record<string, unknown>>> =>
    callJson(transport, path, answerSchema, { method: 'POST', json, signal });

  const link = await post('/auth/link', { appId, name: hostname() });
  if (signal.aborted) return cancelled;
  if (!link.ok) return failure(link.code, `No sign-in link was given. ${link.error} You can paste a token instead.`);
  const url = firstText(link.value, 'url', 'link', 'verification_uri_complete', 'verification_uri');
  const code = firstText(link.value, 'device_code', 'code', 'id');
  if (!url || !code) return failure('malformed', 'The sign-in service gave no link. You can paste a token instead.');
  openLink(url);

  const pollMs = 1000 * z.number().positive().catch(DEFAULT_POLL_SECONDS).parse(link.value.interval);
  const deadline = performance.now() + LINK_LIFETIME_MS;
  while (performance.now() < deadline) {
    await setTimeout(pollMs, undefined, { signal }).catch(() => {});
    const exchange = await post('/auth/exchange', { appId, code });
    if (signal.aborted) return cancelled;
    const token = exchange.ok && firstText(exchange.value, 'token', 'sessionToken', 'access_token');
    if (token) return success(token);
    if (!exchange.ok && DECLINED.includes(exchange.status ?? 0)) return exchange;
  }
  return failure('expired', 'The link was not approved within ten minutes. Try again.');
}
