import { createStore } from 'zustand/vanilla';
import type { WorkerEnd } from '#shared/ipc/worker-port.ts';
import { untilState } from '#shared/until-state.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Ipc, ReplicaWorker } from '../../services.ts';

/**
 * Asks the replica of the workspace on screen. It waits for the replica to start, asks again if the page is reloaded
 * meanwhile, and throws once another workspace is on screen.
 */
export type AskReplica = <Value>(
  workspaceId: string,
  question: (replica: WorkerEnd) => Promise<Value>,
) => Promise<Value>;

export function connectWorkers(ipc: Ipc, workspaces: Pick<Workspaces, 'store'>): AskReplica {
  const state = createStore<{ shownId?: string; worker?: ReplicaWorker }>(() => ({}));
  const followShown = (): void => state.setState({ shownId: workspaces.store.getState().shownId });
  followShown();
  workspaces.store.subscribe(followShown);
  ipc.onWorker((worker) => state.setState({ worker }));

  return async (workspaceId, question) => {
    for (;;) {
      const { shownId, worker } = await untilState(
        state,
        ({ shownId, worker }) =>
          shownId !== workspaceId || (worker?.workspaceId === workspaceId && !worker.closed.aborted),
      );
      if (shownId !== workspaceId || !worker) throw new Error('that workspace is not on screen.');
      try {
        return await question(worker.replica);
      } catch (thrown) {
        if (!worker.closed.aborted) throw thrown;
      }
    }
  };
}
