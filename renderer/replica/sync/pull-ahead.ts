import type { CallResult } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { type Pull, pullChanges } from '#shared/worklyn/sync-client.ts';

const PAGES_UNDER_WAY = 4;

/**
 * Gives the feed's pages in order. The next one is asked for while this one is stored, and once two in a row have
 * spanned as many cursors, so are the few after it. A guess is used only if it begins just where the last page ended.
 */
export function createPuller(transport: Transport, signal: AbortSignal): (since: number) => Promise<CallResult<Pull>> {
  let underWay = new Map<number, Promise<CallResult<Pull>>>();
  let lastSpan = 0;

  async function pageFrom(since: number): Promise<CallResult<Pull>> {
    const early = await underWay.get(since);
    // A guess past the head is answered `reload`, so that answer counts only when it is asked for in turn.
    return early?.ok && !early.value.reload ? early : pullChanges(transport, since, signal);
  }

  return async (since) => {
    const pull = await pageFrom(since);
    if (!pull.ok || !pull.value.more || pull.value.reload) return pull;
    const { cursor } = pull.value;
    const span = cursor - since;
    const starts = Array.from(
      { length: span > 0 && span === lastSpan ? PAGES_UNDER_WAY : 1 },
      (_, page) => cursor + page * span,
    );
    const reusable = span > 0 ? underWay : undefined;
    underWay = new Map(starts.map((start) => [start, reusable?.get(start) ?? pullChanges(transport, start, signal)]));
    lastSpan = span;
    return pull;
  };
}
