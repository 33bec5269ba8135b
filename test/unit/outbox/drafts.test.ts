import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openDraftStore } from '#electron/workspace/drafts/store.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

test('a draft that the disk refuses is reported, still shown, and written once the disk takes it', async () => {
  const file = join(scratchFolder(), 'drafts.sqlite');
  const store = openDraftStore(file);
  const disk = new DatabaseSync(file);
  onTestFinished(() => {
    disk.close();
    store.close();
  });

  disk.exec("CREATE TRIGGER full BEFORE INSERT ON drafts BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
  store.set('w:capture', 'Typed');
  expect(store.flush()).toMatchObject({ ok: false, error: expect.stringContaining('disk is full') });
  expect(store.all()).toEqual({ 'w:capture': 'Typed' });

  disk.exec('DROP TRIGGER full');
  await expect.poll(() => disk.prepare('SELECT text FROM drafts').get()?.text, { timeout: 20_000 }).toBe('Typed');
  expect(store.set('w:capture', '').ok).toBe(true);
  expect(disk.prepare('SELECT text FROM drafts').all()).toEqual([]);
});
