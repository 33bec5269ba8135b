import { resolve } from 'node:path';
import { uniq } from 'es-toolkit';
import { type Denial, detailOf } from '#shared/conversation/events.ts';
import { canRead, existing } from '../confinement/reach.ts';
import type { LaunchRequest } from './driver.ts';

const NOT_READ = /no such file|permission denied|operation not permitted/i;
const NOT_WRITTEN = /read-only file system/i;
const MAX_LINES = 20;
const MAX_LINE_CHARACTERS = 2000;

/** Programs put a path in quotes, or between colons, as in `cat: /a b/c: No such file or directory`. */
function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(/['"‘]([^'"’]+)['"’]/g)].map(([, path = '']) => path);
  const parts = line.split(': ').slice(0, -1).reverse();
  const unquoted = parts.map((part) => part.replace(/^(cannot|can't|could not) (open|create|read)( file)? /i, ''));
  // Merely looking at a Windows share would offer the user's credentials to its host.
  return [...quoted, ...unquoted].filter((path) => !/^[/\\]{2}/.test(path));
}

/** What a confined command's output says that it was kept from. To the command, a hidden file is only missing. */
export function findBlocked(output: string, { folder, confinement }: LaunchRequest): Denial[] {
  const complaints = output
    .split('\n')
    .filter((line) => line.length < MAX_LINE_CHARACTERS && (NOT_READ.test(line) || NOT_WRITTEN.test(line)))
    .slice(0, MAX_LINES);
  const isHidden = (path: string): boolean =>
    existing([resolve(folder, path)]).some((real) => !canRead(real, confinement));
  const read = complaints.flatMap((line) => (NOT_READ.test(line) && pathsIn(line).find(isHidden)) || []);
  const written = complaints.flatMap((line) => (NOT_WRITTEN.test(line) ? (pathsIn(line)[0] ?? line) : []));
  return [
    ...uniq(read).map((path) => ({ tool: 'Read', detail: detailOf({ path }) })),
    ...uniq(written).map((path) => ({ tool: 'Write', detail: detailOf({ path }) })),
  ];
}
