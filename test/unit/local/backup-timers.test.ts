import { noop } from 'es-toolkit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createStore } from 'zustand/vanilla';
import { startBackups } from '#electron/connections/backups.ts';

const HOUR = 3_600_000;

test('backups start half a minute after the workspace opens, repeat hourly, and announce a run of failures once', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [backUp, notify, addChecks] = [vi.fn(async () => {}), vi.fn(), vi.fn()];
  const store = createStore(() => ({ address: undefined }));
  startBackups(
    { ipc: { publish: noop, handle: noop }, log: { error: noop }, desktop: { notify }, control: { addChecks } },
    { store, backUp, listBackups: async () => ({ all: [], bytes: 0 }) },
  );
  const [[checks]] = addChecks.mock.calls;
  const backupsAfter = (ms: number) => vi.advanceTimersByTimeAsync(ms).then(() => backUp.mock.calls.length);

  expect(await backupsAfter(HOUR)).toBe(0);
  store.setState({ address: {} });
  expect([await backupsAfter(29_000), await backupsAfter(1000), await backupsAfter(2 * HOUR)]).toEqual([0, 1, 3]);
  expect(backUp).toHaveBeenLastCalledWith('automatic');

  backUp.mockRejectedValue(new Error('No room'));
  expect(await backupsAfter(2 * HOUR)).toBe(5);
  expect(notify.mock.calls).toMatchObject([[{ body: 'No room' }]]);
  expect(checks()).toMatchObject([{ ok: false, detail: 'No room' }]);
  backUp.mockResolvedValue();
  await backupsAfter(HOUR);
  expect(checks()).toEqual([]);
});
