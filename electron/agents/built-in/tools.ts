import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { writeFile } from 'atomically';
import { countBy, partition } from 'es-toolkit';

const MAX_NAMES = 20;
const MAX_READ_BYTES = 6000;

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A Markdown block that `text` cannot break out of. */
function fenced(text: string): string {
  const longest = Math.max(2, ...[...text.matchAll(/`+/g)].map(([run]) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

export async function reportOn(folder: string): Promise<string> {
  const entries = await readdir(folder, { withFileTypes: true });
  if (entries.length === 0) return 'This folder is empty.';
  const [folders, files] = partition(entries, (entry) => entry.isDirectory());
  const kinds = Object.entries(countBy(files, ({ name }) => extname(name).toLowerCase() || 'other'))
    .sort(([, one], [, other]) => other - one)
    .slice(0, 5)
    .map(([kind, count]) => `${count} ${kind}`);
  const names = [...folders.map(({ name }) => `${name}/`).sort(), ...files.map(({ name }) => name).sort()];
  const rest = names.length > MAX_NAMES ? [`… and ${names.length - MAX_NAMES} more`] : [];
  const ofFiles = `${counted(files.length, 'file')}${kinds.length > 0 ? ` (${kinds.join(', ')})` : ''}`;
  const listing = fenced([...names.slice(0, MAX_NAMES), ...rest].join('\n'));
  return `This folder holds ${ofFiles} and ${counted(folders.length, 'folder')}.\n\n${listing}`;
}

export async function readStart(file: string, name: string): Promise<string> {
  const facts = await stat(file).catch(() => undefined);
  if (!facts?.isFile()) throw new Error(`There is no file called ${name} in this folder.`);
  const start = await readText(createReadStream(file, { end: MAX_READ_BYTES - 1 }));
  if (start.includes('\0')) return `${name} is not text. It holds ${counted(facts.size, 'byte')}.`;
  const extent = facts.size > MAX_READ_BYTES ? `The first ${MAX_READ_BYTES} of its ${facts.size} bytes` : 'It says';
  return `I read ${name}. ${extent}:\n\n${fenced(start)}`;
}

export async function writeText(file: string, name: string, content: string): Promise<string> {
  await writeFile(file, content);
  return `I wrote ${counted(Buffer.byteLength(content), 'byte')} to ${name}.`;
}
