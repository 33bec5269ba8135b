import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSecrets } from '#electron/connections/secrets.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const working = {
  isAvailable: () => true,
  encrypt: (text) => Buffer.from(text).toString('hex'),
  decrypt: (sealed) => Buffer.from(sealed, 'hex').toString(),
};
const unavailable = {
  isAvailable: () => false,
  decrypt() {
    throw new Error('locked');
  },
};

test('with a keyring the file never holds the secret, whatever the user ticked', () => {
  const profile = scratchFolder();
  openSecrets({ profile, keyring: working }).save('a', 'hunter2', { privateFile: true });
  expect(readFileSync(join(profile, 'secrets.json'), 'utf8')).not.toContain('hunter2');
  expect(openSecrets({ profile, keyring: working }).read('a')).toEqual({ state: 'present', secret: 'hunter2' });
});

test('with none it stays in memory, unless a private file is chosen', () => {
  const profile = scratchFolder();
  const secrets = openSecrets({ profile, keyring: unavailable });
  secrets.save('a', 'one', { privateFile: false });
  expect(existsSync(join(profile, 'secrets.json'))).toBe(false);
  secrets.save('b', 'two', { privateFile: true });
  expect(statSync(join(profile, 'secrets.json')).mode & 0o077).toBe(0);
  const restarted = openSecrets({ profile, keyring: unavailable });
  expect([restarted.read('a'), restarted.read('b')]).toEqual([
    { state: 'missing' },
    { state: 'present', secret: 'two' },
  ]);
});

test('a locked keyring keeps its secret, even past a sign-in made meanwhile', () => {
  const profile = scratchFolder();
  openSecrets({ profile, keyring: working }).save('a', 'stored', { privateFile: false });
  const locked = openSecrets({ profile, keyring: unavailable });
  expect(locked.read('a')).toEqual({ state: 'locked' });
  locked.save('a', 'for now', { privateFile: false });
  expect(locked.read('a')).toEqual({ state: 'present', secret: 'for now' });
  expect(openSecrets({ profile, keyring: working }).read('a')).toEqual({ state: 'present', secret: 'stored' });
});
