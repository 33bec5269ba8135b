import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The session on Linux, the process group on macOS; Windows has neither. */
  group?: number;
  /** With `pid`, tells a process from a later one that got the same number. */
  started: string;
  /** Linux only: see `markCommand`. */
  mark?: number;
  /** Linux only. */
  name?: string;
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return ''; // The process has just ended.
  }
}

function linuxRow(pid: string, bootId: string): ProcessRow[] {
  const stat = readProc(`${pid}/stat`);
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return [];
  const mark = /^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`))?.[1];
  return [
    {
      pid: Number(pid),
      name: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')),
      parent: Number(fields[1]),
      group: Number(fields[3]),
      started: `${bootId}:${fields[19]}`,
      mark: mark === undefined ? undefined : Number(mark),
    },
  ];
}

/** Reads lines of `pid parent group state started`, as the macOS and Windows commands below print them. */
export function parseProcessTable(text: string): ProcessRow[] {
  return [...text.matchAll(/^ *(\d+) +(\d+) +(\d+|-) +[^Z\s]\S* +(\S.*?)\s*$/gm)].map(
    ([, pid, parent, group, started = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: group === '-' ? undefined : Number(group),
      started,
    }),
  );
}

const WINDOWS_QUERY = [
  'Get-CimInstance Win32_Process',
  'Where-Object CreationDate',
  "ForEach-Object { '{0} {1} - R {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }",
].join(' | ');

/** By its full path: a user's PATH may lack it, and the current folder may hold another. */
const powerShell = (): string =>
  join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe');

/** The living processes, or only the one named. */
export async function listProcesses(only?: number): Promise<ProcessRow[]> {
  if (process.platform === 'linux') {
    const bootId = readProc('sys/kernel/random/boot_id').trim();
    const pids = only ? [String(only)] : readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.flatMap((pid) => linuxRow(pid, bootId));
  }
  const { execa } = await import('execa');
  const { stdout } =
    process.platform === 'win32'
      ? await execa(powerShell(), ['-NoProfile', '-Command', WINDOWS_QUERY], { reject: false })
      : await execa('/bin/ps', ['-axo', 'pid=,ppid=,pgid=,stat=,lstart='], {
          env: { LC_ALL: 'C', TZ: 'UTC' },
          reject: false,
        });
  return parseProcessTable(stdout ?? '').filter(({ pid }) => !only || pid === only);
}
