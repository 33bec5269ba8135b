import { linkSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { entriesOf, readSmallFile } from '../../../agents/confinement/files.ts';
import type { Repository } from '../../../agents/confinement/repository.ts';
import { fieldsOf, type Git, linesOf } from '../git.ts';
import type { Pace } from '../pace.ts';
import type { Row } from './rows.ts';

// A repository already holds most of its files as blobs, so a snapshot need not read or store them again.

const OBJECT_FOLDER = /^([0-9a-f]{2}|pack)$/;
const OBJECT_FILE = /^([0-9a-f]{38}|.+-[0-9a-f]{40}\.(pack|idx))$/;
const UNCONVERTED = ':(exclude,attr:!filter !ident !working-tree-encoding)';

/** Hard links outlive a `git gc` or a deleted `.git`. On another disk there are none, and nothing is borrowed. */
export async function linkObjects({ common }: Repository, into: string, pace: Pace): Promise<void> {
  for (const folder of entriesOf(join(common, 'objects'))) {
    if (!folder.isDirectory() || !OBJECT_FOLDER.test(folder.name)) continue;
    const [from, to] = [join(common, 'objects', folder.name), join(into, folder.name)];
    const linked = new Set(mkdirSync(to, { recursive: true, mode: 0o700 }) ? [] : readdirSync(to));
    for (const file of entriesOf(from)) {
      if (linked.has(file.name) || !file.isFile() || !OBJECT_FILE.test(file.name)) continue;
      const [fault] = attempt<void, NodeJS.ErrnoException>(() => linkSync(join(from, file.name), join(to, file.name)));
      if (fault?.code === 'EXDEV') return;
      if (pace.isDue()) await pace.rest();
    }
  }
}

/** Git is asked about attributes only where some file could set one of these. */
function mayConvert({ top, common }: Repository, tracked: Row[], usersAttributes: string): boolean {
  const inTree = tracked.flatMap(([path]) => (path.endsWith('.gitattributes') ? join(top, path) : []));
  const files = [usersAttributes, join(common, 'info', 'attributes'), join(top, '.gitattributes'), ...inTree];
  return files.some((file) => /filter|ident|working-tree-encoding/.test(readSmallFile(file)));
}

async function findConverted(git: Git, repository: Repository, usersAttributes: string): Promise<string[]> {
  const lists = [usersAttributes, join(repository.common, 'info', 'attributes')].map((file) =>
    git(['ls-files', '-z', '--', UNCONVERTED], { repository, settings: { 'core.attributesFile': file } }),
  );
  return (await Promise.all(lists)).flatMap(fieldsOf);
}

/**
 * Takes the stamp from each row whose blob is missing, or may not be the file's exact bytes.
 * Converting line endings always changes the size. Other conversions are known by their attributes.
 */
export async function distrustInexact(
  tracked: Row[],
  repository: Repository,
  { git, objects, usersAttributes }: { git: Git; objects: string; usersAttributes: string },
): Promise<void> {
  if (tracked.length === 0) return;
  const input = `${tracked.map(([, , , , oid]) => oid).join('\n')}\n`;
  const [sizes, converted] = await Promise.all([
    git(['cat-file', '--batch-check=%(objectsize)', '--buffer'], { objects: [objects], input }).then(linesOf),
    mayConvert(repository, tracked, usersAttributes) ? findConverted(git, repository, usersAttributes) : [],
  ]).catch(() => [[], []]);
  const inexact = new Set(converted);
  tracked.forEach((row, index) => {
    if (Number(sizes[index]) !== row[2] || inexact.has(row[0])) row[3] = 0;
  });
}
