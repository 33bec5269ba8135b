import { join } from 'node:path';
import electronLog from 'electron-log/node';
import type { Log } from '../services.ts';

const ROTATE_AT_BYTES = 2 ** 20;

export const logFile = (profile: string): string => join(profile, 'logs', 'companion.log');

export function openLog(profile: string): Log {
  const { file, console } = electronLog.transports;
  console.level = false;
  file.resolvePathFn = () => logFile(profile);
  file.maxSize = ROTATE_AT_BYTES;
  file.writeOptions = { ...file.writeOptions, mode: 0o600 };
  const at =
    (level: keyof Log): Log[keyof Log] =>
    (event, facts) =>
      electronLog[level](event, JSON.stringify(facts) ?? '');
  return { info: at('info'), warn: at('warn'), error: at('error') };
}
