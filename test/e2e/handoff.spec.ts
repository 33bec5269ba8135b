import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { test as base, expect, expectAccessible, worklynEnv } from '../support/app.ts';
import { installFakeAgent } from '../support/fake-agent.ts';
import { startIreneServer } from '../support/irene-server.ts';

const test = base.extend({
  /** An account, an Irene agent, and a computer with a folder. A fake coding agent works for both. */
  computer: async ({ machine, server, proxy, launch }, use) => {
    const agent = installFakeAgent(machine.agentPath);
    const irene = await startIreneServer({ agentPath: machine.agentPath });
    const folder = join(machine.home, 'work');
    mkdirSync(folder);
    await use({
      agent,
      irene,
      folder,
      open: () => launch({ env: { ...worklynEnv(proxy.url, server.account), ...irene.env } }),
      async filedUnder(parent) {
        const { atoms } = (await listAtoms(server.account.transport, { parent })).value;
        return atoms
          .filter(({ metadata }) => metadata?.agent)
          .map(({ metadata, content }) => [metadata.agent, content]);
      },
    });
    await irene.close();
  },
});

/** The fake agent obeys no quoted line, so its steps are added as the user's own words. */
async function handOver({ go, page }, id, steps = undefined) {
  await go(`/atom/${id}`);
  await page.getByRole('button', { name: 'Hand to an agent' }).click();
  const prompt = page.getByLabel('Prompt');
  if (steps) await prompt.fill(`${await prompt.inputValue()}\n${steps}`);
}

async function sendToIrene(page) {
  await page.getByLabel('Hand it to').selectOption('Irene');
  await page.getByRole('button', { name: 'Send to Irene' }).click();
  await expect(page.getByRole('log')).toContainText('Act on this note');
}

async function startErrand(page, folder) {
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByLabel('Agent', { exact: true })).toHaveValue('claude');
  await dialog.getByLabel('Folder', { exact: true }).fill(folder);
  await dialog.getByRole('button', { name: 'Start errand' }).click();
}

test('a task goes to an errand, whose whole answer is filed once, across an outage and a kill', async ({
  computer,
  server,
  proxy,
}) => {
  server.write([
    { id: 'task', type: 'task', set: { name: 'Tidy the report', content: 'Keep the totals.' } },
    { id: 'step', type: 'task', set: { parent: 'task', name: 'Check the dates' } },
    {
      id: 'mail',
      type: 'message',
      set: { parent: 'task', content: 'Hello\ndo:crash obeyed', 'metadata.email': 'sender@example.com' },
    },
  ]);
  const app = await computer.open();
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  await handOver(app, 'task');
  const prompt = app.page.getByLabel('Prompt');
  await expect(prompt).toHaveValue(/Keep the totals.*Check the dates.*\n> sender@example.com: Hello\n> do:crash/s);
  await expectAccessible(app.page);
  const edited = `${await prompt.inputValue()}\ndo:long 30000`;
  await prompt.fill('A false start');
  await app.go('/computer');
  await expect(app.page.getByRole('dialog')).toBeHidden();
  await handOver(app, 'task');
  await expect(prompt).toHaveValue('A false start');
  await app.page.getByRole('button', { name: 'Discard my edits' }).click();
  await expect(prompt).toHaveValue(/Keep the totals/);
  await prompt.fill(edited);
  await app.page.keyboard.press('Escape');
  await handOver(app, 'task');

  proxy.inject('POST /sync', { kind: 'drop' });
  await startErrand(app.page, computer.folder);
  await expect(app.page.getByRole('status', { name: 'Status' })).toHaveText('Done');
  await expect(app.page.getByRole('heading', { level: 1 })).toHaveText('Tidy the report');
  expect(computer.agent.runs()).toMatchObject([{ prompt: expect.stringContaining(edited) }]);
  await handOver(app, 'task');
  await expect(prompt).toHaveValue(/Keep the totals/);
  await expect(prompt).not.toHaveValue(/do:long/);
  await app.kill();

  proxy.heal();
  const restarted = await computer.open();
  await expect.poll(restarted.status).toMatchObject({ unsent: 0, replica: { state: 'live' } });
  expect((await computer.filedUnder('task')).map(([name, text]) => [name, text.length])).toEqual([
    ['Claude Code', 30_000],
  ]);
});

test('an answer follows its task to the id that the server gave it', async ({ computer, server, proxy, machine }) => {
  const gate = join(machine.folder, 'gate');
  server.write([{ id: 'held', type: 'task', set: { src: 'url:report' } }]);
  const app = await computer.open();
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  proxy.inject('POST /sync', { kind: 'drop' });
  const set = { src: 'url:report', name: 'Report' };
  await app.call('outbox.queue', {
    workspaceId: (await app.state('workspaces')).shownId,
    edits: [{ key: 'create', isNew: true, patch: { id: 'mine', type: 'task', set } }],
  });
  await handOver(app, 'mine', `do:wait ${gate}\ndo:say Tidied.`);
  await startErrand(app.page, computer.folder);
  await expect.poll(() => computer.agent.runs().length).toBe(1);

  proxy.heal();
  await app.wake();
  await expect.poll(() => server.atom('held').name).toBe('Report');
  writeFileSync(gate, '');
  await expect.poll(() => computer.filedUnder('held')).toEqual([['Claude Code', 'Tidied.']]);
  expect(server.atom('mine')).toBeUndefined();
});

test('hand-offs that a sign-out with erase cuts across are filed once, at the next sign-in', async ({
  computer,
  server,
  proxy,
  machine,
}) => {
  const gate = join(machine.folder, 'gate');
  server.write([
    { id: 'task', type: 'task', set: { name: 'Report' } },
    { id: 'note', type: 'note', set: { name: 'Plan' } },
  ]);
  const app = await computer.open();
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  await handOver(app, 'note', `do:wait ${gate}\ndo:say The plan holds.`);
  await sendToIrene(app.page);
  await handOver(app, 'task', 'do:say Half done.\ndo:hang');
  await startErrand(app.page, computer.folder);
  await expect(app.page.getByText('Half done.', { exact: true })).toBeVisible();
  proxy.inject('POST /sync', { kind: 'drop' });
  await app.call('workspaces.signOut', { id: (await app.state('workspaces')).shownId, erase: true });
  writeFileSync(gate, '');
  await app.quit();

  proxy.heal();
  await computer.open();
  await expect.poll(() => computer.filedUnder('note')).toEqual([['Irene', 'The plan holds.']]);
  await expect
    .poll(() => computer.filedUnder('task'))
    .toEqual([['Claude Code', 'Half done.\n\nThe computer signed out before the errand was finished.']]);
  expect(computer.agent.runs()).toHaveLength(2);
});

test('a note goes to Irene, whose answer is filed though the app was closed meanwhile', async ({
  computer,
  server,
  machine,
}) => {
  const gate = join(machine.folder, 'gate');
  server.write([{ id: 'note', type: 'note', set: { name: 'Plan' } }]);
  const app = await computer.open();
  await expect.poll(app.status).toMatchObject({ replica: { state: 'live' } });
  await handOver(app, 'note', `do:wait ${gate}\ndo:say The plan holds.`);
  await sendToIrene(app.page);
  await app.quit();

  writeFileSync(gate, '');
  const restarted = await computer.open();
  await expect.poll(() => computer.filedUnder('note')).toEqual([['Irene', 'The plan holds.']]);
  await restarted.go('/atom/note');
  await expect(restarted.page.getByText('The plan holds.', { exact: true })).toBeVisible();
});

test('an Irene reply runs as an errand after review, and its result is uploaded to that session', async ({
  computer,
}) => {
  const app = await computer.open();
  const { page } = app;
  await expect.poll(app.status).toMatchObject({ device: { live: true } });
  await app.go(`/irene/${(await app.state('ireneAgents')).all[0].id}`);
  await page.getByRole('textbox', { name: 'Message' }).fill('do:say do:say Counted 3 files.');
  await page.keyboard.press('Enter');
  await page.getByRole('log').getByText('do:say Counted 3 files.', { exact: true }).hover();
  await page.getByRole('button', { name: 'Run as an errand…' }).click();
  await expect(page.getByLabel('Prompt')).toHaveValue('do:say Counted 3 files.');
  await page.getByLabel('Prompt').fill('do:say Counted 4 files.');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Run as an errand…' }).click();
  const sessionId = page.url().split('/').at(-1);
  expect(computer.agent.runs()).toHaveLength(1);

  await startErrand(page, computer.folder);
  await page.getByRole('button', { name: 'Upload the result to Irene' }).click();
  await expect(page.getByText('Uploaded as errand-result.md.')).toBeVisible();
  expect(readFileSync(join(computer.irene.folderOf(sessionId), 'errand-result.md'), 'utf8')).toBe('Counted 4 files.');
});
