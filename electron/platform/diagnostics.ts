import { statfs } from 'node:fs/promises';
import type { Transport } from '#shared/http/transport.ts';
import type { Check } from '#shared/ipc/app.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import { readHealth, readUserId } from '#shared/worklyn/account-client.ts';
import type { Workspaces } from '../connections/workspace.ts';
import type { Platform } from '../services.ts';
import { until } from '../waiting.ts';

const SERVER_TIMEOUT_MS = 8000;
const TOLERATED_SKEW_SECONDS = 120;
const UNLOCK = 'Unlock the keyring, then choose Try again in the window.';
const LOW_DISK_BYTES = 500 * 2 ** 20;

function clockCheck(label: string, serverTime: number): Check {
  const skew = Math.round((Date.now() - serverTime) / 1000);
  const ok = Math.abs(skew) <= TOLERATED_SKEW_SECONDS;
  return {
    name: 'Clock',
    ok,
    detail: ok
      ? `Agrees with ${label}.`
      : `${Math.round(Math.abs(skew) / 60)} minutes ${skew > 0 ? 'ahead of' : 'behind'} ${label}.`,
    remedy: 'Turn on automatic date and time. Sync works meanwhile, but due dates and expiry follow this clock.',
  };
}

async function serverChecks({ label, kind, credential }: WorkspaceSummary, transport: Transport): Promise<Check[]> {
  const name = 'Server';
  const signIn = 'Sign in again, under Settings.';
  if (credential === 'missing' || credential === 'locked') {
    return [
      { name, ok: false, detail: `${label}: no token is at hand.`, remedy: credential === 'locked' ? UNLOCK : signIn },
    ];
  }
  const signal = AbortSignal.timeout(SERVER_TIMEOUT_MS);
  const [health, account] = await Promise.all([readHealth(transport, signal), readUserId(transport, signal)]);
  const clock = health.ok && health.value.serverTime ? [clockCheck(label, health.value.serverTime)] : [];
  if (account.ok) return [{ name, ok: true, detail: `${label} answers, as ${account.value}.` }, ...clock];
  const reach =
    kind === 'local' ? 'Quit and start the app again.' : 'Check the network, the system proxy and the address.';
  const remedy = account.status === 401 ? signIn : health.ok ? 'The server is up, so try again in a while.' : reach;
  return [{ name, ok: false, detail: `${label}: ${account.error}`, remedy }, ...clock];
}

function keyringCheck(available: boolean, all: WorkspaceSummary[]): Check {
  const name = 'Keyring';
  if (all.some(({ credential }) => credential === 'locked')) {
    return {
      name,
      ok: false,
      detail: 'Locked, so a saved token cannot be read.',
      remedy: UNLOCK,
    };
  }
  if (available) return { name, ok: true, detail: 'Available.' };
  const inMemory = all.some(({ kind, tokenPlace }) => kind === 'server' && tokenPlace === 'memory');
  return {
    name,
    ok: !inMemory,
    detail: inMemory ? 'None, so a token will be forgotten at quit.' : 'None, and no sign-in depends on one.',
    remedy: 'Install GNOME Keyring or KWallet, or keep the token in a private file, under Settings.',
  };
}

async function diskCheck(profile: string): Promise<Check> {
  const { bavail, bsize } = await statfs(profile);
  const free = bavail * bsize;
  return {
    name: 'Disk',
    ok: free >= LOW_DISK_BYTES,
    detail: `${(free / 2 ** 30).toFixed(1)} GB free.`,
    remedy: `Free some space on the disk that holds ${profile}.`,
  };
}

/** The checks that belong to no one feature. */
export function addBasicChecks(
  { control, keyring, profile }: Pick<Platform, 'control' | 'keyring' | 'profile'>,
  workspaces: Workspaces,
): void {
  control.addChecks(async () => {
    const { store } = workspaces;
    const hasAnswered = (): boolean => !store.getState().connecting || Boolean(store.getState().connecting?.error);
    await until(hasAnswered, [store], AbortSignal.timeout(SERVER_TIMEOUT_MS));
    const { all, connecting } = store.getState();
    const servers = await Promise.all(all.map((each) => serverChecks(each, workspaces.get(each.id).transport('app'))));
    const unopened: Check = {
      name: 'Server',
      ok: false,
      detail: connecting ? `${connecting.url}: ${connecting.error ?? 'no answer yet.'}` : 'No workspace is open.',
      remedy: connecting
        ? 'Check WORKLYN_URL, WORKLYN_TOKEN and the network.'
        : 'Start the app, and open the local workspace or sign in.',
    };
    return [
      ...(connecting || all.length === 0 ? [unopened] : []),
      ...servers.flat(),
      keyringCheck(keyring.isAvailable(), all),
      await diskCheck(profile),
    ];
  });
}
