import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endRun } from '#shared/worklyn/device-client.ts';
import { listDevices, startErrand } from '#shared/worklyn/errand-client.ts';
import { sendMessage } from '#shared/worklyn/message-client.ts';
import { expect, expectAccessible, test, worklynEnv } from '../support/app.ts';
import { installFakeAgent } from '../support/fake-agent.ts';
import { startIreneServer } from '../support/irene-server.ts';

const GROUPS = {
  'Waiting for your approval': /write_file/,
  'Undelivered answers': /Too late/,
  'Edits to look at': /Not mine to rename/,
  'Ended errands': /In time/,
  'New mail': /billing@example.com/,
  Due: /Pay the invoice/,
};

test('each kind of news is listed, announced once, opened by a click, and readable offline', async ({
  launch,
  machine,
  server,
  proxy,
}) => {
  const { transport } = server.account;
  const agent = installFakeAgent(machine.agentPath);
  const irene = await startIreneServer();
  const [folder, gate] = [join(machine.home, 'work'), join(machine.folder, 'gate')];
  mkdirSync(folder);
  const thread = (await sendMessage(transport, { subject: 'Invoices', message: 'Track these' }, 'first')).value.id;
  server.write([{ id: 'theirs', type: 'note', set: { name: 'Theirs' } }], server.addAccount('teammate').userId);
  server.share('theirs', 'owner');
  const open = () => launch({ args: ['--hidden'], env: { ...worklynEnv(proxy.url, server.account), ...irene.env } });
  const expectGroups = async ({ page }) => {
    for (const [name, text] of Object.entries(GROUPS))
      await expect(page.getByRole('region', { name, exact: true })).toContainText(text);
  };

  const app = await open();
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  await expect(app.page.getByText('You are up to date')).toBeVisible();
  const { shownId: workspaceId } = await app.state('workspaces');
  const { device } = await app.status();
  await expect.poll(async () => (await listDevices(transport)).value[0].agents[0].installed).toBe(true);
  const ask = async (prompt) =>
    (await startErrand(transport, { prompt, where: 'local', device: device.id, folder })).value.id;

  await ask('In time');
  const late = await ask(`Too late\ndo:wait ${gate}`);
  await expect.poll(() => agent.runs().length).toBe(2);
  await endRun(transport, late, { status: 'failed', text: 'Closed by the server.' });
  writeFileSync(gate, '');
  await app.call('outbox.queue', {
    workspaceId,
    edits: [{ key: 'k', patch: { id: 'theirs', type: 'note', set: { name: 'Not mine to rename' } } }],
  });
  const session = {
    agentId: (await app.state('ireneAgents')).all[0].id,
    sessionId: (await irene.client.newSession()).value,
  };
  await app.call('irene.send', { ...session, text: 'Write plan.txt: draft' });
  server.write([
    {
      id: 'mail',
      type: 'message',
      set: { parent: thread, content: 'Due Friday', 'metadata.email': 'billing@example.com' },
    },
    { id: 'due', type: 'task', set: { name: 'Pay the invoice', 'metadata.dueDate': { year: 2020, month: 1, day: 1 } } },
  ]);
  await expectGroups(app);
  await expect.poll(async () => (await app.notifications()).length).toBe(6);

  await app.clickNotification((await app.notifications()).findIndex(({ title }) => title === 'Task due'));
  await expect(app.page).toHaveURL(/#\/atom\/due$/);
  await app.go('/home');
  await expectAccessible(app.page);
  await app.quit();

  const online = await open();
  server.write([
    { id: 'due-too', type: 'task', set: { name: 'File it', 'metadata.dueDate': { year: 2020, month: 1, day: 2 } } },
  ]);
  await expect.poll(online.notifications).toEqual([{ title: 'Task due', body: 'File it' }]);
  await online.quit();

  proxy.setOffline(true);
  await irene.close();
  const offline = await open();
  await offline.onWindow('show');
  await expectGroups(offline);
  await offline.page.getByRole('button', { name: 'Mark as seen' }).click();
  await expect(offline.page.getByRole('region', { name: 'Ended errands' })).toBeHidden();
  await offline.page.getByRole('link', { name: /Too late/ }).click();
  await expect(offline.page).toHaveURL(new RegExp(late));
});
