import { proxy, wrap } from 'comlink';

let worker: Worker | undefined;

const lab = {
  /** The engine, or a peer. */
  subject: undefined,
  status: undefined,
  /** The keys of the edits that the engine has let go of. */
  released: [],
  /** What the engine has asked to be kept aside. While `isDiskFull`, that fails. */
  lost: [],
  isDiskFull: false,
  async startEngine(options) {
    worker = new Worker(new URL('./engine-worker.ts', import.meta.url), { type: 'module' });
    const onNotice = (notice) => {
      if (notice.type === 'status') lab.status = notice.status;
      if (notice.type === 'lost' && lab.isDiskFull) throw new Error('the disk is full');
      if (notice.type === 'lost') lab.lost.push(...notice.items);
      if (notice.type === 'release') lab.released.push(...notice.keys);
    };
    lab.subject = await wrap(worker)(options, proxy(onNotice));
  },
  startPeers() {
    worker = new Worker(new URL('./peers-worker.ts', import.meta.url), { type: 'module' });
    lab.subject = wrap(worker);
  },
  storeSteps: () => import('./store-steps.ts'),
  kill() {
    worker?.terminate();
    lab.status = undefined;
  },
};
globalThis.lab = lab;
