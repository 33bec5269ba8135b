import { expect, onTestFinished, test } from 'vitest';
import { editsToPutBack } from '#electron/workspace/replica/put-back.ts';
import { writesOf } from '#shared/outbox/text-writes.ts';
import { startBackupOf } from '../../support/server-backup.ts';
import { change, create, openComputer, ownAtoms, setUp, until, write } from './computer.ts';

const retype = (from: string, to: string) => change('a', { content: to }, { content: from });

/** As the replica queues an edit of a confirmed text. */
const typedOn = (atom: any, content: string) => ({
  ...retype(atom.content, content),
  baseUpdated: Date.parse(atom.updated),
  baseWrites: { content: writesOf(atom, 'content') },
});

/** A server, and a backup of it that holds `content`. */
async function setUpBackup(content?: string) {
  const { server, transport } = await setUp();
  if (content) await write(transport, create('a', { content }));
  const backup = await startBackupOf(server);
  onTestFinished(() => backup[Symbol.asyncDispose]());
  let line = transport;
  return {
    server,
    backup,
    transport: (path: string, init?: RequestInit) => line(path, init),
    restore: () => {
      line = backup.account.transport;
    },
    open(checksMs?: number[]) {
      const computer = openComputer((path, init) => line(path, init), checksMs);
      onTestFinished(computer.close);
      return computer;
    },
    lost: () => [{ atom: server.atom('a'), onServer: backup.atom('a') }],
    texts: async () => Object.values(await ownAtoms(line)).map(({ content }) => content),
  };
}

test.each([{ ahead: [] }, { ahead: [change('a', { status: 'done' })] }])(
  'an edit that waited through a restore keeps the words it was typed on, and they are not put back twice ($ahead.length ahead)',
  async ({ ahead }) => {
    const { server, transport, restore, open, lost, texts } = await setUpBackup('one');
    await write(transport, change('a', { content: 'one two' }));
    const [computer, other] = [open(), open()];
    computer.queue(...ahead, typedOn(server.atom('a'), 'one two three'));
    restore();
    const putBack = editsToPutBack(lost());
    await computer.drain();
    expect(await texts()).toEqual(['one two three']);
    for (const each of [computer, other]) {
      each.queue(...putBack);
      await each.drain();
      expect(await texts()).toEqual(['one two three']);
    }
  },
);

test('a text that is lost just after it was typed comes back whole and once', async () => {
  const { server, backup, transport, restore, open, lost, texts } = await setUpBackup('one');
  await write(transport, change('a', { content: 'one two' }));
  const computer = open();
  computer.queue(typedOn(server.atom('a'), 'one two three'));
  await computer.drain();
  restore();
  const putBack = editsToPutBack(lost());
  expect(computer.outbox.holdsOwnEdits('a', 'content', {})).toBe(false);
  await until(() => expect(backup.atom('a')?.content).not.toBe('one'));
  computer.queue(...putBack);
  await computer.drain();
  expect(await texts()).toEqual(['one two three']);
});

test.each(['one', undefined])('a write that another computer put back is not made again (backup: %s)', async (held) => {
  const { server, backup, transport, restore, open, lost } = await setUpBackup(held);
  if (!held) await write(transport, create('a', { content: 'one' }));
  const [laptop, desk] = [open(), open()];
  laptop.queue(retype('one', 'one two'));
  await laptop.drain();
  desk.queue(typedOn(server.atom('a'), 'one two three'));
  await desk.drain();
  restore();
  desk.queue(...editsToPutBack(lost()));
  await desk.drain();
  expect(backup.atom('a')?.content).toBe('one two three');
  expect(laptop.outbox.holdsOwnEdits('a', 'content', writesOf(backup.atom('a'), 'content'))).toBe(true);
});

test('a lost item that a second computer sends again overwrites nothing that was written since', async () => {
  const { backup, transport, restore, open, lost, texts } = await setUpBackup();
  await write(transport, create('a', { content: 'one', status: 'open' }));
  restore();
  const putBack = editsToPutBack(lost());
  const [first, second] = [open(), open()];
  first.queue(...putBack, retype('one', 'one two'), change('a', { status: 'done' }));
  await first.drain();
  second.queue(...putBack);
  await second.drain();
  expect(await texts()).toEqual(['one two']);
  expect(backup.atom('a')?.status).toBe('done');
});

test('a later version than the one that was put back doubles no word, and keeps what was typed since', async () => {
  const { transport, restore, open, lost, texts } = await setUpBackup('one');
  await write(transport, change('a', { content: 'one two' }));
  const early = editsToPutBack(lost());
  await write(transport, change('a', { content: 'one two three' }));
  const late = editsToPutBack(lost());
  restore();
  const [first, second] = [open(), open()];
  first.queue(...early, retype('one two', 'Now one two'));
  await first.drain();
  second.queue(...late);
  await second.drain();
  expect(await texts()).toEqual(['one two three', 'Now one two']);
});

test('a lost write is not taken for a crossed one when the restored item has been changed since', async () => {
  const { server, backup, transport, restore, open, lost, texts } = await setUpBackup('one');
  await write(transport, change('a', { content: 'one two' }));
  const computer = open();
  computer.queue(typedOn(server.atom('a'), 'one two three'));
  await computer.drain();
  restore();
  const putBack = editsToPutBack(lost());
  await write(transport, change('a', { status: 'done' }));
  computer.outbox.holdsOwnEdits('a', 'content', {});
  await until(() => expect(backup.atom('a').metadata).toHaveProperty('textWrites1'));
  computer.queue(...putBack);
  await computer.drain();
  expect(await texts()).toEqual(['one two three']);
});

test('a program that drops the record of writes has no word doubled for it', async () => {
  const { server, transport, open, texts } = await setUpBackup('one');
  const computer = open();
  computer.queue(retype('one', 'one two'));
  await computer.drain();
  const set = { content: 'one two three' };
  await write(transport, { patch: { id: 'a', type: 'task', set, unset: ['metadata.textWrites1'] } });
  computer.queue(typedOn(server.atom('a'), 'Now one two three'));
  await computer.drain();
  expect(await texts()).toEqual(['Now one two three']);
});
