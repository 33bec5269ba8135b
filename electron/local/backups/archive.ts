import { createHash, randomUUID } from 'node:crypto';
import { constants, createWriteStream, existsSync, readdirSync, readFileSync } from 'node:fs';
import { chmod, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { writeFile } from 'atomically';
import { sumBy, uniqBy } from 'es-toolkit';
import { z } from 'zod';
import { BACKUP_REASONS } from '#shared/ipc/storage.ts';
import { parseJson } from '#shared/parse-json.ts';

const relativePath = z.string().refine((path) => !path.split(/[/\\]/).includes('..'));
const fileSchema = z.object({
  path: relativePath,
  sha256: z.hash('sha256'),
  bytes: z.number(),
  isExecutable: z.boolean(),
});
const backupSchema = z.object({
  version: z.literal(1),
  id: z.string().regex(/^[\w.-]+$/),
  at: z.number(),
  reason: z.enum(BACKUP_REASONS),
  items: z.number(),
  /** Equal in two backups when nothing was written between them. */
  stamp: z.string(),
  files: z.array(fileSchema),
  links: z.array(z.object({ path: relativePath, target: z.string() })),
});

export type StoredFile = z.infer<typeof fileSchema>;
export type Backup = z.infer<typeof backupSchema>;

/** A backup is a list of paths in `local/`. Their bytes are in `content/` under their digest, so once for all backups. */
export interface Archive {
  /** Newest first. */
  list(): Backup[];
  /** An empty folder for work in progress, on the same disk. */
  scratch(): Promise<string>;
  /** Copies the file in unless its bytes are there, and reads them back either way. */
  store(source: string): Promise<Pick<StoredFile, 'sha256' | 'bytes'>>;
  /** Only now does the backup exist. */
  commit(backup: Backup): Promise<void>;
  isIntact(file: Pick<StoredFile, 'sha256'>): Promise<boolean>;
  /** The file appears whole or not at all. */
  extract(file: StoredFile, target: string): Promise<void>;
  /** Removes the others, and the bytes that only they used. */
  keepOnly(kept: Backup[]): Promise<void>;
}

export function bytesOf(backups: Backup[]): number {
  const files = backups.flatMap((backup) => backup.files);
  return sumBy(
    uniqBy(files, ({ sha256 }) => sha256),
    ({ bytes }) => bytes,
  );
}

/** An agent can swap a file in its folder for a link or a pipe at any moment. */
async function digestOf(source: string, copy?: string): Promise<Pick<StoredFile, 'sha256' | 'bytes'>> {
  const handle = await open(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const digest = createHash('sha256');
  let bytes = 0;
  const count = (chunk: Buffer): Buffer => {
    digest.update(chunk);
    bytes += chunk.length;
    return chunk;
  };
  const chunks = handle.createReadStream().map(count);
  await (copy ? pipeline(chunks, createWriteStream(copy, { mode: 0o600, flush: true })) : chunks.forEach(() => {}));
  return { sha256: digest.digest('hex'), bytes };
}

export function openArchive(folder: string): Archive {
  const content = join(folder, 'content');
  const scratch = join(folder, 'scratch');
  const namesIn = (path: string): string[] => (existsSync(path) ? readdirSync(path) : []);
  const manifests = (): string[] => namesIn(folder).filter((name) => name.endsWith('.json'));
  const list = (): Backup[] =>
    manifests()
      .flatMap((name) => parseJson(readFileSync(join(folder, name), 'utf8'), backupSchema) ?? [])
      .sort((one, other) => other.at - one.at);
  const isIntact: Archive['isIntact'] = async ({ sha256 }) =>
    (await digestOf(join(content, sha256)).catch(() => undefined))?.sha256 === sha256;

  return {
    list,
    isIntact,
    async scratch() {
      await rm(scratch, { recursive: true, force: true });
      for (const path of [scratch, content]) await mkdir(path, { recursive: true, mode: 0o700 });
      return scratch;
    },
    async store(source) {
      const seen = await digestOf(source);
      if (await isIntact(seen)) return seen;
      const arriving = join(scratch, randomUUID());
      const copied = await digestOf(source, arriving);
      await rename(arriving, join(content, copied.sha256));
      if (!(await isIntact(copied))) throw new Error(`The copy of ${source} does not read back as it was written.`);
      return copied;
    },
    commit: (backup) => writeFile(join(folder, `${backup.id}.json`), JSON.stringify(backup), { mode: 0o600 }),
    async extract({ sha256, isExecutable }, target) {
      const arriving = `${target}.restoring`;
      await mkdir(dirname(target), { recursive: true, mode: 0o700 });
      await digestOf(join(content, sha256), arriving);
      if (isExecutable) await chmod(arriving, 0o700);
      await rename(arriving, target);
    },
    async keepOnly(kept) {
      for (const { id } of list()) {
        if (!kept.some((backup) => backup.id === id)) await rm(join(folder, `${id}.json`), { force: true });
      }
      await rm(scratch, { recursive: true, force: true });
      // A list that this version cannot read, a newer version's say, may still need its bytes.
      const unread = manifests().filter((name) => !kept.some(({ id }) => name === `${id}.json`));
      const named = unread.flatMap((name) => readFileSync(join(folder, name), 'utf8').match(/[0-9a-f]{64}/g) ?? []);
      const used = new Set([...named, ...kept.flatMap(({ files }) => files.map(({ sha256 }) => sha256))]);
      for (const name of namesIn(content)) if (!used.has(name)) await rm(join(content, name), { force: true });
    },
  };
}
