import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { noop } from 'es-toolkit';
import { createQueue } from '#electron/agents/queue.ts';
import { openChanges } from '#electron/errands/changes/changes.ts';
import { repositoryWith } from '../unit/changes/folders.ts';
import { AGENTS, expect, test } from './fixture.ts';

for (const agent of AGENTS) {
  for (const place of ['a plain folder', 'a repository']) {
    test(`${agent} in ${place}: what its commands did is listed, and nothing of its sandbox`, async ({
      run,
      model,
      folder,
      profile,
      machine,
    }) => {
      if (place === 'a repository') repositoryWith(folder, { 'README.md': 'Hello\n' });
      const log = { info: noop, warn: noop, error: noop };
      const changes = openChanges({
        profile,
        home: machine.home,
        env: machine.env,
        queue: createQueue(undefined),
        log,
      });
      async function turn(name, command, resume = undefined) {
        const [record, stop] = [{ workspaceId: 'main', conversation: 'talk', id: name, folder }, new AbortController()];
        model.script([{ shell: command }], 'Done.');
        const snapshot = changes.begin(record, stop.signal);
        const running = run(agent, { conversation: 'talk', resume, signal: stop.signal, onSpawn: () => snapshot });
        await expect.poll(() => existsSync(join(folder, name)), { timeout: 120_000 }).toBe(true);
        if (resume) stop.abort();
        const { sessionId } = await running;
        expect(await changes.finish(record)).toBe(`Changed 1 file (+1 -0):\n- ${name} (added, +1 -0)`);
        expect(await changes.view(record)).toMatchObject({ uncovered: [], problems: [] });
        return sessionId;
      }
      await turn('stopped.txt', 'echo two > stopped.txt; sleep 600', await turn('kept.txt', 'echo one > kept.txt'));
      await changes.settled();
    });
  }
}
