import { join } from 'node:path';
import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { announce } from '#electron/workspace/announce.ts';
import { openMailbox } from '#electron/workspace/inbox/mailbox.ts';
import { readNewMail, readOlderMail } from '#electron/workspace/inbox/read-mail.ts';
import { sendMessage } from '#shared/worklyn/message-client.ts';
import { setUp } from './computer.ts';

async function setUpMail() {
  const { server, transport, computer } = await setUp();
  const mailbox = openMailbox(join(computer.folder, 'inbox.sqlite'));
  onTestFinished(mailbox.close);
  const room = await sendMessage(transport, { message: 'Hello' }, 'key');
  const parent = room.ok ? room.value.id : '';
  const { signal } = new AbortController();
  return {
    server,
    mailbox,
    /** Three to a minute, so that pages end among messages of one instant. */
    deliver: (from: number, to: number) =>
      server.write(
        range(from, to).map((n) => {
          const created = new Date(2100, 0, 1, 0, Math.floor(n / 3)).toISOString();
          return { id: `m${n}`, type: 'message', set: { parent, created, 'metadata.email': 'sales@example.com' } };
        }),
      ),
    async refresh(downTo?: number) {
      const news = await readNewMail(mailbox, transport, signal, downTo);
      return news.ok ? news.value.length : news;
    },
    older: () => readOlderMail(mailbox, transport, signal),
  };
}

test('mail of several pages is all new once, and older pages join it without a gap', async () => {
  const { mailbox, deliver, refresh, older } = await setUpMail();
  deliver(0, 120);
  expect(await refresh()).toBe(0);
  deliver(120, 250);
  expect([await refresh(), await refresh()]).toEqual([130, 0]);
  while (mailbox.page(1000).hasOlder) await older();
  expect(mailbox.page(1000).messages).toHaveLength(251);
  mailbox.markRead('m200');
  await refresh();
  expect(mailbox.unread(1).count).toBe(129);
});

test('mail that comes late is found behind newer pages, and mail below the cache is no news', async () => {
  const { mailbox, deliver, refresh, older } = await setUpMail();
  deliver(0, 130);
  deliver(131, 200);
  await refresh();
  await older();
  deliver(130, 131);
  expect([await refresh(), await refresh(0), await refresh(0)]).toEqual([0, 1, 0]);
  while (mailbox.page(1000).hasOlder) await older();
  expect(mailbox.page(1000).messages).toHaveLength(201);
  expect(mailbox.unread(10).messages).toMatchObject([{ id: 'm130' }]);
});

test('a message deleted on the server leaves the cache', async () => {
  const { server, mailbox, deliver, refresh } = await setUpMail();
  await refresh();
  deliver(0, 2);
  await refresh();
  server.write([{ id: 'm1', type: 'message', set: { deleted: true } }]);
  await refresh();
  expect(mailbox.unread(10).messages).toMatchObject([{ id: 'm0' }]);
});

test('a flood of notices becomes one', () => {
  const notice = (title: string) => ({ title, body: '', route: '/' });
  const titles: string[] = [];
  const desktop = { notify: ({ title }: { title: string }) => void titles.push(title) };
  for (const count of [0, 2, 6])
    announce(desktop, 'workspace', range(count).map(String).map(notice), notice('summary'));
  expect(titles).toEqual(['0', '1', 'summary']);
});
