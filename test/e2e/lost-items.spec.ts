import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { omit } from 'es-toolkit';
import { sendCommand } from '#electron/platform/command-line/socket.ts';
import { MERGE_METADATA } from '#shared/outbox/text-writes.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { startBackupOf } from '../support/server-backup.ts';
import { test } from '../support/signed-in.ts';

const note = (id, set, more = {}) => ({ id, type: 'note', set, ...more });
const untilReplica = (app, wanted) => expect.poll(async () => (await app.status()).replica).toMatchObject(wanted);
const exportTo = (machine, file) => sendCommand(machine.profile, { name: 'export', file });

test('what a restored server lost survives a kill, and is sent again or discarded', async ({
  signIn,
  machine,
  server,
  proxy,
}) => {
  server.write([
    note('plan', { name: 'Plan', content: 'First draft', status: 'draft' }),
    note('both', { name: 'Agenda' }),
    { id: 'key', type: 'secret', set: { name: 'Key', content: 'hunter2' } },
  ]);
  await using backup = await startBackupOf(server);
  server.write([
    note('plan', { content: 'Second draft' }, { unset: ['status'] }),
    note('both', { content: 'Mine' }),
    { id: 'key', type: 'secret', set: { name: 'Deploy key' } },
    { id: 'trip', type: 'project', set: { name: 'Trip', 'metadata.colour': 'red' } },
    note('packing', { name: 'Packing', content: 'Boots', parent: 'trip', 'refs.about': 'plan' }, { join: ['trip'] }),
    note('scrap', { name: 'Scrap' }),
  ]);
  const first = await signIn();
  backup.write([note('both', { content: 'Theirs' })]);
  proxy.setTarget(backup.url);
  proxy.dropStreams();
  await first.page.getByRole('link', { name: 'Lost by the server 6' }).waitFor();
  await first.kill();

  const app = await signIn();
  const { page } = app;
  expect((await exportTo(machine, join(machine.home, 'all.jsonl'))).error).toMatch(
    /not complete.*Lost by the server: 6/s,
  );
  await page.getByRole('link', { name: /Lost by the server/ }).click();
  const row = (name) => page.getByRole('group', { name, exact: true });
  await expect(row('Plan')).toContainText('Second draft');
  await expectAccessible(page);
  await row('Scrap').getByRole('button', { name: 'Discard' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click();
  await expect(row('Scrap')).toBeHidden();
  await row('Packing').getByRole('button', { name: 'Send again' }).click();
  await expect(row('Trip')).toBeHidden();
  await page.getByRole('button', { name: 'Send all again' }).click();
  await expect(page.getByRole('main').getByRole('group')).toHaveText([/Someone has edited/]);
  await app.expectUnsent(0);
  expect(backup.atom('both').content).toBe('Theirs');
  await row('Agenda').getByRole('button', { name: 'Send again' }).click();
  await expect(page.getByText('Nothing is kept aside')).toBeVisible();
  await app.expectUnsent(0);

  const written = ({ updated, deleted, metadata = {}, ...fields }) => ({
    ...fields,
    ...omit(metadata, MERGE_METADATA),
  });
  for (const id of ['plan', 'both', 'key', 'trip', 'packing'])
    expect(written(backup.atom(id))).toEqual(written(server.atom(id)));
  expect(backup.atom('scrap')).toBeUndefined();
});

test('an export names the malformed items that it lacks, and Settings reads everything again', async ({
  signIn,
  machine,
  server,
  proxy,
}) => {
  server.write(['empty', 'broken', 'half', 'plain'].map((id) => note(id, { name: `Note ${id}` })));
  const odd = { empty: { content: null, parent: null }, broken: { content: 5 }, half: { id: 'half\ud800' } };
  const rewrite = (page) => ({ ...page, atoms: page.atoms.map((atom) => ({ ...atom, ...odd[atom.id] })) });
  const mend = proxy.inject(({ path }) => path === '/atoms', { kind: 'rewrite', rewrite });
  const app = await signIn();
  const file = join(machine.home, 'all.jsonl');
  const exportedIds = () =>
    readFileSync(file, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).id)
      .sort();
  expect((await exportTo(machine, file)).error).toMatch(/not complete.*left out: 1\./s);
  expect(exportedIds()).toEqual(['empty', 'half\ud800', 'plain']);
  await app.go('/list/notes');
  await app.page.getByText('Note half').click();
  await expect(app.page.getByRole('textbox').first()).toHaveValue('Note half');

  mend();
  await app.go('/settings');
  await app.page.getByRole('button', { name: 'Read everything again' }).click();
  await untilReplica(app, { state: 'live', atoms: 4, setAside: 0, isRereading: false });
  expect(await exportTo(machine, file)).toMatchObject({ ok: true });
  expect(exportedIds()).toEqual(['broken', 'empty', 'half', 'plain']);
  expect(await app.state('lost')).toEqual({});
});

test('a text that is open and typed in while the server is restored ends whole, with no word twice', async ({
  signIn,
  server,
  proxy,
}) => {
  server.write([note('plan', { name: 'Plan', content: 'One' })]);
  await using backup = await startBackupOf(server);
  server.write([note('plan', { content: 'One two' }), note('later', { name: 'Later' })]);
  const app = await signIn();
  const { page } = app;
  await app.go('/atom/plan');
  await page.getByRole('button', { name: 'Edit text' }).press('Enter');
  proxy.setOffline(true);
  await page.keyboard.type(' three');
  await app.expectUnsent(1);
  proxy.setTarget(backup.url);
  proxy.setOffline(false);
  await app.wake();
  await page.getByRole('link', { name: /Lost by the server/ }).waitFor();
  await page.keyboard.type(' four');
  await expect.poll(() => backup.atom('plan').content).toBe('One two three four');
  await app.call('lost.sendAgain', { workspaceId: app.workspaceId });
  await app.expectUnsent(0);
  await expect(page.getByRole('link', { name: /Lost by the server/ })).toBeHidden();
  await expect(page.getByRole('textbox', { name: 'Text', exact: true })).toHaveValue('One two three four');
  expect([backup.atom('plan').content, backup.atom('later').name]).toEqual(['One two three four', 'Later']);
});
