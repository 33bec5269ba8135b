import { readFileSync } from 'node:fs';
import { logFile } from '#electron/platform/log.ts';
import { expect } from '../support/app.ts';
import { test } from '../support/errand-app.ts';

test('the log holds no token, folder, prompt, answer or agent’s error', async ({ account, machine, server }) => {
  const app = await account.openReady();
  for (const [prompt, status] of [
    ['do:say A heron', 'done'],
    ['do:crash An egret', 'failed'],
  ]) {
    const id = await account.ask(prompt);
    await expect.poll(() => account.onServer(id).status).toBe(status);
  }
  await app.quit();
  const log = readFileSync(logFile(machine.profile), 'utf8');
  expect(log).toContain('started');
  expect([server.account.token, account.folder, 'heron', 'egret'].filter((text) => log.includes(text))).toEqual([]);
});
