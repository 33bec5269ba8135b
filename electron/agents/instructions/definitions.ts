import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isPlainObject } from 'es-toolkit';
import { listInside, readBytesInside, readInside } from './read-inside.ts';

const FRONT_MATTER = /^---[ \t]*\r?\n([\s\S]*?)^---[ \t]*(?:\r?\n|$)/m;

/** A skill, command, subagent or rule: Markdown under a YAML heading. */
export interface Definition {
  /** Its path below the directory that was read, with `/`. */
  name: string;
  path: string;
  attributes: Record<string, unknown>;
  body: string;
}

export async function parseFrontMatter(text: string): Promise<Pick<Definition, 'attributes' | 'body'>> {
  const match = FRONT_MATTER.exec(text);
  if (match?.index !== 0) return { attributes: {}, body: text };
  const { parseDocument } = await import('yaml');
  // Agents forgive a heading that is not quite YAML, so each line that can be read alone counts then.
  const whole = parseDocument(match[1] ?? '');
  const lines = [...(match[1] ?? '').matchAll(/^([\w-]+):[ \t]+(.+?)\r?$/gm)].map(([, key, value]) => [key, value]);
  const attributes: unknown = whole.errors.length > 0 ? Object.fromEntries(lines) : whole.toJS();
  return { attributes: isPlainObject(attributes) ? attributes : {}, body: text.slice(match[0].length) };
}

/** The Markdown files under `directory` whose names match, and that really lie in `root`. */
export async function readDefinitions(root: string, directory: string, names = /\.md$/): Promise<Definition[]> {
  const definitions: Definition[] = [];
  for (const name of await listInside(root, directory)) {
    const path = join(directory, name);
    const text = names.test(name) && (await readInside(root, path));
    if (text) definitions.push({ name, path, ...(await parseFrontMatter(text)) });
  }
  return definitions;
}

/** Copies the files under `from` that really lie in `root`. The copy holds no link. */
export async function copyInside(root: string, from: string, to: string): Promise<void> {
  for (const name of await listInside(root, from)) {
    const bytes = await readBytesInside(root, join(from, name));
    if (!bytes) continue;
    await mkdir(dirname(join(to, name)), { recursive: true });
    await writeFile(join(to, name), bytes, { mode: (await stat(join(from, name))).mode & 0o777 });
  }
}
