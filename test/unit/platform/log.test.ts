import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { logFile, openLog } from '#electron/platform/log.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

test('the log rotates at 1 MB, and one older file is kept', async () => {
  const profile = scratchFolder();
  const log = openLog(profile);
  for (let entry = 0; entry < 350; entry++) log.info('filler', { code: 'x'.repeat(10_000) });
  log.info('the last');
  await expect.poll(() => readFileSync(logFile(profile), 'utf8')).toContain('the last');
  expect(readdirSync(dirname(logFile(profile))).sort()).toEqual(['companion.log', 'companion.old.log']);
  expect(statSync(logFile(profile)).size).toBeLessThan(2 ** 20);
});
