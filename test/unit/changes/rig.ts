import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { noop } from 'es-toolkit';
import { expect, onTestFinished } from 'vitest';
import { createQueue } from '#electron/agents/queue.ts';
import { openChanges } from '#electron/errands/changes/changes.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { ENV } from './folders.ts';

export const SCOPE = { workspaceId: 'main', conversation: 'talk' };

export function changesRig(options = {}) {
  const root = scratchFolder();
  const [home, profile, folder] = ['home', 'profile', 'home/work'].map((name) => join(root, name));
  for (const each of [profile, folder]) mkdirSync(each, { recursive: true });
  const queue = createQueue(undefined);
  const log = { info: noop, warn: noop, error: (event) => expect.soft(event).toBeUndefined() };
  const open = () =>
    openChanges({ profile, home, env: { ...ENV, HOME: home }, queue, log, reservedBytes: 0, ...options });
  let turns = 0;
  const rig = {
    ...{ root, home, profile, folder, queue },
    changes: open(),
    async restart() {
      rig.changes = open();
      await rig.changes.settled();
    },
    async begin(where = folder) {
      const turn = { ...SCOPE, id: `run-${++turns}`, folder: where };
      await rig.changes.begin(turn, new AbortController().signal);
      return turn;
    },
    /** Runs `work` as an agent's turn. */
    async turn(work, where = folder) {
      const turn = await rig.begin(where);
      await work();
      const list = await rig.changes.finish(turn);
      await rig.changes.settled();
      return { id: turn.id, list, ...(await rig.view(turn.id)) };
    },
    view: (id = undefined) => rig.changes.view({ ...SCOPE, id }) as Promise<any>,
    async undo(request = {}) {
      const result: any = await rig.changes.undo({ ...SCOPE, ...request });
      if (!result.ok) throw new Error(result.error);
      await rig.changes.settled();
      return result.value;
    },
  };
  onTestFinished(async () => void (await rig.changes.settled()));
  return rig;
}
