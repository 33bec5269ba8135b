import { uniqBy } from 'es-toolkit';
import type { CallResult } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { success } from '#shared/result.ts';
import type { Inbox, InboxMessage } from '#shared/worklyn/message.ts';
import { readInbox } from '#shared/worklyn/message-client.ts';
import { type Mailbox, timeOf } from './mailbox.ts';

const MAX_PAGES_A_REFRESH = 40;

/** `before` means strictly older, which would skip messages of the same instant as a page's last. So pages overlap. */
function nextBefore({ messages, before, more }: Inbox): string | undefined {
  if (!more) return undefined;
  const times = messages.map(timeOf);
  return new Set(times).size > 1 ? new Date(Math.min(...times) + 1).toISOString() : before;
}

/**
 * Reads from the newest message down to one that is cached, and on to the time `downTo`, since mail that comes late
 * sorts by when it was sent. Gives the new mail; the very first read has none.
 */
export async function readNewMail(
  mailbox: Mailbox,
  transport: Transport,
  signal: AbortSignal,
  downTo = Infinity,
): Promise<CallResult<InboxMessage[]>> {
  const { isKnown, before: cacheEnd } = mailbox.facts();
  const cachedFrom = cacheEnd ? Date.parse(cacheEnd) : -Infinity;
  const read: InboxMessage[] = [];
  let before: string | undefined;
  let joinsCache = false;
  for (let pagesLeft = isKnown ? MAX_PAGES_A_REFRESH : 1; pagesLeft > 0; pagesLeft--) {
    const page = await readInbox(transport, { before }, signal);
    if (!page.ok) return page;
    read.push(...page.value.messages);
    before = nextBefore(page.value);
    if (!before) break;
    joinsCache ||= mailbox.has(page.value.messages.at(-1)?.id ?? '');
    if (joinsCache && Date.parse(before) <= Math.max(downTo, cachedFrom)) break;
  }
  // What lies below the cache is old mail, not news.
  const messages = joinsCache ? read.filter((message) => timeOf(message) >= cachedFrom) : read;
  return success(
    mailbox.update({
      messages: uniqBy(messages, ({ id }) => id),
      areNews: isKnown,
      replacesAfter: joinsCache ? Math.min(...messages.map(timeOf)) : -1,
      facts: joinsCache ? {} : { isKnown: true, before },
    }),
  );
}

export async function readOlderMail(
  mailbox: Mailbox,
  transport: Transport,
  signal: AbortSignal,
): Promise<CallResult<undefined>> {
  const { before } = mailbox.facts();
  if (!before) return success();
  const page = await readInbox(transport, { before }, signal);
  if (!page.ok) return page;
  mailbox.update({ messages: page.value.messages, facts: { before: nextBefore(page.value) } });
  return success();
}
