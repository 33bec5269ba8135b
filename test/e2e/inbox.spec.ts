import { once } from 'node:events';
import { createServer } from 'node:net';
import { range } from 'es-toolkit';
import { requestUploadLink } from '#shared/worklyn/files-client.ts';
import { sendMessage } from '#shared/worklyn/message-client.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { test } from '../support/signed-in.ts';

test('mail is announced once, drawn inert, paged, answered and readable offline', async ({ signIn, server, proxy }) => {
  const { transport } = server.account;
  const thread = (await sendMessage(transport, { subject: 'Invoices', message: 'Track these' }, 'first')).value.id;
  const mail = (id, set) => ({
    id,
    type: 'message',
    set: { parent: thread, 'metadata.email': 'billing@example.com', ...set },
  });
  server.write(
    range(70).map((n) => mail(`old${n}`, { content: `Old mail ${n}`, created: new Date(2020, 0, 1, n).toISOString() })),
  );
  let app = await signIn();
  await expect
    .poll(async () => (await app.call('inbox.read', { workspaceId: app.workspaceId, limit: 1 })).isKnown)
    .toBe(true);

  let trackerConnections = 0;
  await using tracker = createServer((socket) => {
    trackerConnections++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(tracker, 'listening');
  const remote = `http://127.0.0.1:${tracker.address().port}`;
  const html = `<LINK rel="preconnect" href="${remote}"><link rel="stylesheet" href="${remote}">
    <meta http-equiv="refresh" content="0; url=${remote}">
    <h1 style="color: teal">Façade invoice</h1><a href="${remote}/pay">Pay now</a><img alt="" src="${remote}">
    <iframe srcdoc="&lt;link rel=preconnect href=${remote}>"></iframe><object data="${remote}"></object>
    <script>document.querySelector('h1').textContent = 'A script ran'</script>`;
  await fetch((await requestUploadLink(transport, 'page')).value.url, { method: 'PUT', body: html });
  server.write([
    { id: 'page', type: 'file', set: { parent: thread, 'metadata.stored': true } },
    mail('new', { content: 'Due on Friday', 'metadata.subject': 'March invoice', 'refs.html': 'page' }),
  ]);
  await expect.poll(app.notifications).toEqual([{ title: 'billing@example.com', body: 'March invoice' }]);
  await app.page.getByRole('link', { name: 'Inbox 1' }).click();
  await app.page.getByRole('button', { name: 'Show older messages' }).click();
  await expect(app.page.getByRole('list', { name: 'Messages' }).getByRole('listitem').first()).toHaveAttribute(
    'aria-setsize',
    '72',
  );
  await expectAccessible(app.page);

  await app.clickNotification(0);
  await expect(app.page.frameLocator('iframe').getByRole('heading')).toHaveText('Façade invoice');
  await expect(app.page.frameLocator('iframe').getByRole('heading')).toHaveCSS('color', 'rgb(0, 128, 128)');
  await app.page.frameLocator('iframe').getByRole('link', { name: 'Pay now' }).click();
  await expect.poll(app.openedLinks).toEqual([`${remote}/pay`]);
  await app.page.getByRole('textbox', { name: 'Reply' }).fill('Paid today');
  await app.page.getByRole('button', { name: 'Send' }).click();
  await expect
    .poll(() => proxy.seen('POST /message').map(({ body, status }) => [JSON.parse(body), status]))
    .toEqual([[{ to: ['billing@example.com'], subject: `task://${thread}`, message: 'Paid today' }, 200]]);
  await app.page.getByRole('button', { name: 'Show as text' }).click();
  await expect(app.page.getByText('Due on Friday')).toBeVisible();
  await expectAccessible(app.page);
  expect(await app.notifications()).toHaveLength(1);
  server.write([mail('late', { content: 'Held up', created: new Date(2020, 0, 1, 1, 30).toISOString() })]);
  await expect.poll(async () => (await app.notifications())[1]?.body).toBe('Held up');
  await app.quit();

  proxy.setOffline(true);
  app = await signIn({ replica: 'offline' });
  await app.go('/inbox/old0');
  await expect(app.page.getByText('Old mail 0')).toBeVisible();
  await app.go('/inbox/new');
  await expect(app.page.frameLocator('iframe').getByRole('heading')).toHaveText('Façade invoice');
  expect(await app.notifications()).toEqual([]);
  expect(trackerConnections).toBe(0);
});

test('an account with no assistant can make one, and is told when the mail server is busy', async ({
  signIn,
  proxy,
}) => {
  const app = await signIn();
  const { page } = app;
  await app.go('/inbox');
  await expect(page.getByText('No messages yet')).toBeVisible();
  await page.getByRole('button', { name: 'Get an address…' }).click();
  await page.getByLabel('Assistant’s name').fill('Desk');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();
  const made = { id: 'assistant', name: 'Desk', email: 'desk@example.com', created: true };
  proxy.inject('POST /assistant', { kind: 'status', status: 201, body: made });
  await page.keyboard.press('Enter');
  await expect(page.getByText('desk@example.com')).toBeVisible();
  expect(JSON.parse(proxy.seen('POST /assistant').at(-1).body)).toEqual({ name: 'Desk' });
});
