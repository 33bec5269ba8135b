import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { answer, button, status } from '../support/errand-app.ts';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { WRITTEN_TEXT } from '../support/scripted-model/dialects.ts';
import { expect, test } from './fixture.ts';

test('claude is asked, allowed and replied to in the window', async ({ launch, env, model, folder, machine }) => {
  writeFiles(machine.home, { 'beside/notes.txt': '' });
  const outside = join(machine.home, 'beside/out.txt');
  const app = await launch({ args: ['--local'], env });
  const { page } = app;
  await expect.poll(async () => (await app.status()).device?.live).toBe(true);
  await app.call('computer.findAgents');
  const { shownId: workspaceId } = await app.state('workspaces');
  const request = {
    prompt: 'Write the notes',
    where: 'local',
    agent: 'claude',
    folder,
    device: (await app.status()).device.id,
  };
  model.script([{ write: join(folder, 'in.txt') }, { shell: 'ls' }, { write: outside }], 'Both are written.');
  await expect.poll(async () => (await app.state('computer')).discovery.agents[0].signedIn).toBe(true);
  const { value: run } = await app.call('errands.start', { workspaceId, request });
  await app.go(`/errands/${run.id}`);
  await expect(page.getByRole('region', { name: 'Approval: Write' })).toContainText(outside);
  await button(page, 'Allow once').click();
  await expect(answer(page)).toHaveText('Both are written.');
  await expect(status(page)).toHaveText('Done');
  expect(readFileSync(outside, 'utf8')).toBe(WRITTEN_TEXT);

  model.script([], 'Nothing more.');
  await page.getByLabel('Message').fill('Anything else?');
  await page.getByLabel('Message').press('Enter');
  await expect(answer(page)).toHaveText('Nothing more.');
  expect(model.requests.at(-1)).toContain('Write the notes');
  await page
    .getByRole('link', { name: /Changes/ })
    .first()
    .click();
  await expect(page.getByRole('main')).toContainText('in.txt');
});
