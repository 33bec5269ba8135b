import { join } from 'node:path';
import { noop, once } from 'es-toolkit';
import type { Log } from '../services.ts';

const ROTATE_AT_BYTES = 2 ** 20;

export const logFile = (profile: string): string => join(profile, 'logs', 'companion.log');

export function openLog(profile: string): Log {
  // Loaded with the first entry, so that neither the window nor the first heartbeat waits for it.
  const load = once(async () => {
    const { default: electronLog } = await import('electron-log/node');
    const { file, console } = electronLog.transports;
    console.level = false;
    file.resolvePathFn = () => logFile(profile);
    file.maxSize = ROTATE_AT_BYTES;
    file.writeOptions = { ...file.writeOptions, mode: 0o600 };
    return electronLog;
  });
  const at =
    (level: keyof Log): Log[keyof Log] =>
    (event, facts) =>
      void load().then((electronLog) => electronLog[level](event, JSON.stringify(facts) ?? ''), noop);
  return { info: at('info'), warn: at('warn'), error: at('error') };
}
