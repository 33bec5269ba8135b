import type { DeviceReport, ErrandDevice } from '#shared/worklyn/errand.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';

interface DeviceRow {
  id: string;
  account: string;
  seen: number;
  body: string;
}

const noSuchDevice = (): Refusal => new Refusal('notFound', 'This account has no such computer.');

function present({ now, limits }: Backend, { id, seen, body }: DeviceRow): ErrandDevice {
  return { id, ...JSON.parse(body), live: now() - seen <= limits.deviceLiveMs, seenAt: new Date(seen).toISOString() };
}

function findRow({ database, now, limits }: Backend, id: string): DeviceRow | undefined {
  return database.get('SELECT * FROM devices WHERE id = ? AND seen >= ?', id, now() - limits.deviceKeptMs);
}

export function listDevices(backend: Backend, account: string): ErrandDevice[] {
  const oldest = backend.now() - backend.limits.deviceKeptMs;
  return backend.database
    .all<DeviceRow>('SELECT * FROM devices WHERE account = ? AND seen >= ? ORDER BY rowid', account, oldest)
    .map((row) => present(backend, row));
}

export function findDevice(backend: Backend, account: string, id: string): ErrandDevice | undefined {
  const row = findRow(backend, id);
  return row?.account === account ? present(backend, row) : undefined;
}

export function ownDevice(backend: Backend, account: string, id: string): ErrandDevice {
  const device = findDevice(backend, account, id);
  if (!device) throw noSuchDevice();
  return device;
}

export function liveDevice(backend: Backend, account: string, id: string): ErrandDevice {
  const device = ownDevice(backend, account, id);
  if (!device.live) throw new Refusal('deviceUnreachable', `${device.name} has not been seen since ${device.seenAt}.`);
  return device;
}

/** The first account to report an id holds it. */
export function saveDevice(backend: Backend, account: string, id: string, { name, home, agents }: DeviceReport): void {
  if ((findRow(backend, id)?.account ?? account) !== account) throw noSuchDevice();
  backend.database.run(
    'INSERT INTO devices VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET account = ?2, seen = ?3, body = ?4',
    id,
    account,
    backend.now(),
    JSON.stringify({ name, home, agents }),
  );
}
