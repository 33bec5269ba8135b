import { acceptInvite, createInvite } from '#shared/worklyn/invite-client.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';
import { startPlainServer } from '../support/plain-server.ts';

test('invites are made and accepted, and a conversation opens on the web', async ({ open, server, proxy }) => {
  const teammate = server.addAccount('teammate');
  server.write([atom('room 1', 'room', { name: 'Chat' })]);
  server.write([atom('theirs', 'note', { name: 'Their note' })], teammate.userId);
  const { page, main, rows, electron, openAtom, openList, chooseAction, openedLinks } = await open();

  await openAtom('room 1');
  await chooseAction('Open on the web');
  await expect.poll(openedLinks).toEqual([`${proxy.url}/c/room%201`]);
  await chooseAction('Copy an invite link');
  await expect(page.getByText('Invite link copied')).toBeVisible();
  const [address, token] = (await electron.evaluate(({ clipboard }) => clipboard.readText())).split('/s/');
  expect(address).toBe(proxy.url);
  expect((await acceptInvite(teammate.transport, token)).ok).toBe(true);
  expect(await (await teammate.transport('/atoms?shared=true')).text()).toContain('Chat');

  await openList('Shared with me');
  await main.getByRole('button', { name: 'Accept an invite' }).first().click();
  const dialog = page.getByRole('dialog');
  async function accept(link) {
    await dialog.getByLabel('Invite link').fill(link);
    await page.keyboard.press('Enter');
  }
  await accept(`${proxy.url}/s/unknown`);
  await expect(dialog.getByRole('alert')).toContainText('Ask for a new link');
  await expectAccessible(page);
  await accept(` ${proxy.url}/s/${(await createInvite(teammate.transport, 'theirs')).value}/ `);
  await expect(rows).toHaveText(['Their note']);
});

test('a question about the open atom is answered as it streams, and a 402 is explained', async ({
  open,
  server,
  proxy,
}) => {
  server.write([
    atom('task', 'task', { name: 'Paint', content: 'The fence' }),
    atom('step', 'task', { parent: 'task', name: 'Buy brushes' }),
    atom('key', 'secret', { parent: 'task', name: 'Shed code', content: 'swordfish' }),
    atom('said', 'message', { parent: 'task', content: 'Green, please' }),
  ]);
  const { page, main, openAtom } = await open();
  await openAtom('task');
  await main.getByLabel('Ask about this').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Question').fill('What is left?');
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText('pro plan');
  await expect(dialog.getByLabel('Question')).toHaveValue('What is left?');
  const { system, ...request } = JSON.parse(proxy.seen('POST /chat')[0].body);
  expect(request).toMatchObject({ stream: true, messages: [{ role: 'user', content: 'What is left?' }] });
  expect(system).toMatch(/The fence.*Buy brushes.*Green, please/);
  expect(system).not.toMatch(/swordfish|Shed code/);

  const replies = [];
  using model = await startPlainServer(({ url }, response) => {
    if (url !== '/chat') return response.destroy();
    replies.push(response.writeHead(200, { 'content-type': 'text/event-stream' }));
    say('Buy the ');
  });
  const say = (content) => replies.at(-1).write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
  proxy.setTarget(model.url);
  await page.keyboard.press('Enter');
  await expect(dialog.getByRole('log')).toHaveText('What is left?Buy the');
  say('**brushes**.');
  replies[0].end('data: [DONE]\n\n');
  await expect(dialog.locator('strong')).toHaveText('brushes');
  await expect(dialog.getByRole('button', { name: 'Stop' })).toHaveCount(0);
  await expectAccessible(page);

  await dialog.getByLabel('Question').fill('And then?');
  await page.keyboard.press('Enter');
  await expect.poll(() => replies.length).toBe(2);
  expect(JSON.parse(proxy.seen('POST /chat')[2].body).messages).toHaveLength(3);
  await dialog.getByRole('button', { name: 'Stop' }).click();
  await expect.poll(() => replies[1].closed).toBe(true);
});
