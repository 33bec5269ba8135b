import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { takeLaunchOptions } from '#electron/launch-options.ts';
import { factsOf } from '#electron/log-facts.ts';
import { desktopEntry } from '#electron/platform/desktop-entry.ts';

test('credentials are taken out of the environment, and Chromium’s switches are let through', () => {
  const env = { WORKLYN_URL: 'https://server.example ', WORKLYN_TOKEN: 'secret\r', IRENE_KEY: 'key', PATH: '/bin' };
  const { value } = takeLaunchOptions(['.', '--remote-debugging-port=0', '--profile', 'mine/', '--hidden'], env);
  expect(value).toMatchObject({
    profile: resolve('mine'),
    hidden: true,
    worklyn: { url: 'https://server.example', token: 'secret' },
  });
  expect(env).toEqual({ PATH: '/bin' });
});

test.each([[['--profile']], [['--export', '--hidden']], [['--profile=']]])('%j names the missing path', (args) => {
  expect(takeLaunchOptions(args, {}).error).toMatch(/^--\w+ needs a path/);
});

test('an address with no token is refused', () => {
  expect(takeLaunchOptions([], { WORKLYN_URL: 'https://server.example' }).error).toContain('WORKLYN_TOKEN');
});

test('an autostart entry keeps each argument whole', () => {
  expect(desktopEntry('App', ['/opt/my app/run', '--profile=/a "b"/100%/$HOME\\'])).toContain(
    String.raw`Exec="/opt/my app/run" "--profile=/a \\"b\\"/100%%/\\$HOME\\\\"`,
  );
});

test('what is logged of an error leaves its message out', () => {
  expect(JSON.stringify(factsOf(new SyntaxError('near private-plan.js:12')))).not.toContain('private');
});
