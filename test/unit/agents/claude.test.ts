import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ruleOn } from '#electron/agents/drivers/claude/level.ts';
import { createWriteGrants } from '#electron/agents/drivers/claude/write-grants.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const ASKS = { grant: { unconfined: true } };

test.each([
  ['PowerShell', 'none', 'default', ASKS],
  ['PowerShell', 'none', 'readOnly', { refusal: expect.stringContaining('read only') }],
  ['PowerShell', 'none', 'network', { isChange: true }],
  ['PowerShell', 'on', 'network', ASKS],
  ['Bash', 'unconfirmed', 'default', ASKS],
  ['Bash', 'unconfirmed', 'network', ASKS],
])('%s, where the sandbox is %s, at the level %s', async (name, sandbox, access, ruling) => {
  expect(await ruleOn({ id: 'a', name, input: { command: 'dir' } }, { sandbox, access })).toEqual(ruling);
});

test('a command that was granted a path runs alone, so that no other can write it', async () => {
  const path = scratchFolder();
  const steps: string[] = [];
  const grants = createWriteGrants(async (granted) => steps.push(granted.length > 0 ? 'granted' : 'revoked'));
  const begin = (id: string, paths = []) => grants.begin(id, paths).then(() => steps.push(`${id} began`));
  await begin('before');
  const [granted, after] = [begin('granted', [{ path, isFolder: true }]), begin('after')];
  await setImmediate();
  steps.push('before ended');
  grants.end('before');
  await granted;
  grants.end('granted');
  await after;
  expect(steps).toEqual(['before began', 'before ended', 'granted', 'granted began', 'revoked', 'after began']);
});

test('no command starts after a grant that could not be taken back', async () => {
  const grants = createWriteGrants(async (granted) => granted.length > 0 || Promise.reject(new Error('Refused')));
  await grants.begin('granted', [{ path: scratchFolder(), isFolder: true }]);
  grants.end();
  await expect(grants.begin('next', [])).rejects.toThrow('Refused');
});
