import { proxy, wrap } from 'comlink';
import { readerOf } from '#renderer/replica/reader.ts';
import { watchReads } from '#renderer/replica/watch-reads.ts';

let worker: Worker | undefined;
let watchers = [];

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
      if (notice.type === 'change') for (const watcher of watchers) watcher(notice.changes);
      if (notice.type === 'release') lab.released.push(...notice.keys);
    };
    lab.subject = await wrap(worker)(options, proxy(onNotice));
  },
  /** Keeps the answers to these queries in `watched` as a screen does, and notes each that it had to ask again. */
  async watch(queries) {
    const watched = { answers: {}, reruns: [] };
    lab.watched = watched;
    watchers = [];
    for (const [name, [method, input]] of Object.entries(queries)) {
      let reads;
      const run = async () => {
        const next = watchReads(readerOf((question) => question(lab.subject)));
        watched.answers[name] = await next.reader[method](input);
        reads = next;
      };
      let turn = run();
      await turn;
      watchers.push((changes) => {
        turn = turn.then(() => reads.isTouchedBy(changes) && watched.reruns.push(name) && run());
      });
    }
  },
  startPeers() {
    worker = new Worker(new URL('./peers-worker.ts', import.meta.url), { type: 'module' });
    lab.subject = wrap(worker);
  },
  storeSteps: () => import('./store-steps.ts'),
  kill() {
    worker?.terminate();
    watchers = [];
    lab.status = undefined;
  },
};
globalThis.lab = lab;
