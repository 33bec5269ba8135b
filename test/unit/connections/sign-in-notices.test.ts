import { noop } from 'es-toolkit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createStore } from 'zustand/vanilla';
import { announceLostSignIns } from '#electron/connections/sign-in-notices.ts';

const DAY_MS = 86_400_000;

test('each loss of a sign-in is announced once, and one that comes and goes is not repeated', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const titles = [];
  const store = createStore(() => ({ all: [] }));
  const platform: any = { tray: { setSection: noop }, desktop: { notify: ({ title }) => titles.push(title) } };
  announceLostSignIns(platform, { store } as any);
  const become = (...credentials) => {
    for (const credential of credentials) store.setState({ all: [{ id: 'one', label: 'work', credential }] });
  };

  become('locked', 'present', 'expired');
  vi.advanceTimersByTime(DAY_MS);
  become('expired');
  expect(titles).toEqual(['Unlock the keyring for work']);
  become('present', 'expired');
  expect(titles).toEqual(['Unlock the keyring for work', 'Sign in to work again']);
});
