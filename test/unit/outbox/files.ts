import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { type Computer, create } from './computer.ts';

export async function attach(computer: Computer, id: string, bytes: Buffer, parent?: string): Promise<string[]> {
  return computer.queue({
    ...create(id, { name: `${id}.bin`, ...(parent && { parent }) }, 'file'),
    stagedId: await computer.stage(bytes),
  });
}

export async function fetched({ files }: Computer, id: string): Promise<Buffer> {
  expect(await files.open({ id, version: 'fetched' })).toMatchObject({ ok: true });
  return readFileSync(files.cache.pathOf(id));
}
