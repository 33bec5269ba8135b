import initSqlite from '@sqlite.org/sqlite-wasm';
import { expose } from 'comlink';
import { whenReleased } from './index-files.ts';
import { createTextIndex, type TextIndex } from './text-index.ts';

// This worker is ended when it has nothing to do, since WebAssembly never gives memory back.
// Its name is that of its folder in the origin's private file system.

async function openIndex(): Promise<TextIndex> {
  // The files take one opener at a time, and the last worker may not have ended yet.
  const held = new Promise((resolve) =>
    navigator.locks.request(self.name, () => new Promise(() => resolve(undefined))),
  );
  const [sqlite] = await Promise.all([initSqlite(), held]);
  const options = {
    directory: self.name,
    initialCapacity: 3,
    forceReinitIfPreviouslyFailed: true,
    preserveOnInitFailure: true,
  };
  const pool = await whenReleased(() => sqlite.installOpfsSAHPoolVfs(options));
  return createTextIndex(new pool.OpfsSAHPoolDb('/index'));
}

const opening = openIndex();

const remoteIndex = {
  open: async (...args: Parameters<TextIndex['open']>) => (await opening).open(...args),
  update: async (...args: Parameters<TextIndex['update']>) => (await opening).update(...args),
  find: async (...args: Parameters<TextIndex['find']>) => (await opening).find(...args),
};
export type RemoteIndex = typeof remoteIndex;

expose(remoteIndex);
