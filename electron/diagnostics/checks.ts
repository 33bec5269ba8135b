import { statfs } from 'node:fs/promises';
import { z } from 'zod';
import { callJson } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import type { Check } from '#shared/ipc/app.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import type { Workspaces } from '../connections/workspace.ts';
import type { Platform } from '../services.ts';

const SERVER_TIMEOUT_MS = 8000;
const TOLERATED_SKEW_SECONDS = 120;
const LOW_DISK_BYTES = 500 * 2 ** 20;

function clockCheck(label: string, serverDate: string): Check {
  const skew = Math.round((Date.now() - Date.parse(serverDate)) / 1000);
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
  let serverDate: string | null = null;
  const notingDate: Transport = async (path, init) => {
    const response = await transport(path, init);
    serverDate = response.headers.get('date');
    return response;
  };
  const answer = await callJson(notingDate, '/auth/me', z.object({ userId: z.string() }), {
    timeoutMs: SERVER_TIMEOUT_MS,
  });
  const needsSignIn = !answer.ok && (answer.status === 401 || credential !== 'present');
  const otherRemedy =
    kind === 'local' ? 'Quit and start the app again.' : 'Check the network, the system proxy and the address.';
  const server: Check = {
    name: 'Server',
    ok: answer.ok,
    detail: answer.ok ? `${label} answers, as ${answer.value.userId}.` : `${label}: ${answer.error}`,
    remedy: needsSignIn ? 'Sign in again, under Settings.' : otherRemedy,
  };
  return serverDate ? [server, clockCheck(label, serverDate)] : [server];
}

function keyringCheck(available: boolean, all: WorkspaceSummary[]): Check {
  const name = 'Keyring';
  if (all.some(({ credential }) => credential === 'locked')) {
    return {
      name,
      ok: false,
      detail: 'Locked, so a saved token cannot be read.',
      remedy: 'Unlock it, then choose Try again in the window.',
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
    const { all, connecting } = workspaces.store.getState();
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
