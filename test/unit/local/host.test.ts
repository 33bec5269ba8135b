import type { ChildProcess } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createLocalHost, type LocalAddress, type LocalHost } from '#electron/local/host.ts';
import { reportsOf } from '#electron/storage/set-aside.ts';
import { forkLocalProcess } from '../../support/local-process.ts';

function scratchProfile(): string {
  const profile = mkdtempSync(join(tmpdir(), 'local-host-'));
  onTestFinished(() => rmSync(profile, { recursive: true, force: true }));
  return profile;
}

function hostIn(profile: string): { host: LocalHost; children: ChildProcess[] } {
  const children: ChildProcess[] = [];
  const ignore = (): void => undefined;
  const host = createLocalHost({
    profile,
    log: { info: ignore, warn: ignore, error: ignore },
    forkLocalServer() {
      const child = forkLocalProcess({ HOME: profile });
      children.push(child);
      return child;
    },
  });
  onTestFinished(() => host.close());
  return { host, children };
}

async function read({ url, token }: LocalAddress, path: string): Promise<any> {
  return (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).json();
}

test('opens once, in private files, and is the same workspace next time', async () => {
  const profile = scratchProfile();
  const { host, children } = hostIn(profile);
  expect(host.isCreated).toBe(false);
  expect(hostIn(profile).host.id).toBe(host.id);

  const [address, again] = await Promise.all([host.open({ sample: true }), host.open()]);
  expect(again).toBe(address);
  expect(children).toHaveLength(1);
  expect(await read(address, '/auth/me')).toEqual({ userId: host.userId });
  expect(readFileSync(address.tokenFile, 'utf8')).toBe(address.token);
  expect(host.store.getState()).toMatchObject({ address, hasSample: true });
  for (const name of readdirSync(profile, { recursive: true, encoding: 'utf8' })) {
    expect(statSync(join(profile, name)).mode & 0o077, name).toBe(0);
  }

  await host.setSample(false);
  await host.close();
  await expect.poll(() => children[0]?.signalCode ?? children[0]?.exitCode).not.toBeNull();

  const next = hostIn(profile).host;
  expect([next.id, next.isCreated]).toEqual([host.id, true]);
  const reopened = await next.open({ sample: true });
  expect(reopened.token).toBe(address.token);
  expect(next.store.getState().hasSample).toBe(false);
  expect((await read(reopened, '/atoms')).atoms).toEqual([]);
});

test('comes back by itself after a crash, with its data', async () => {
  const { host, children } = hostIn(scratchProfile());
  const first = await host.open({ sample: true });
  const { atoms } = await read(first, '/atoms');
  expect(atoms).not.toEqual([]);

  children[0]?.kill('SIGKILL');
  await expect.poll(() => ![first, undefined].includes(host.store.getState().address)).toBe(true);
  expect((await read(await host.open(), '/atoms')).atoms).toEqual(atoms);
  expect(children).toHaveLength(2);
});

test('a database that cannot be read and has no backup is named, and set aside as it was', async () => {
  const profile = scratchProfile();
  const file = join(profile, 'local', 'worklyn.sqlite');
  const damaged = 'damaged '.repeat(100);
  mkdirSync(join(profile, 'local'));
  writeFileSync(file, damaged);
  const { host } = hostIn(profile);

  expect(await read(await host.open(), '/auth/me')).toEqual({ userId: host.userId });
  const [{ folder, outcome }] = reportsOf(file);
  expect(outcome).toMatch(/not a database.*no backup/);
  expect(readFileSync(join(folder, 'worklyn.sqlite'), 'utf8')).toBe(damaged);
});
