import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findRun } from '#electron/local/worklyn/errands/runs.ts';
import { startErrand } from '#shared/worklyn/errand-client.ts';
import { AGENTS, expect, test } from '../agents/fixture.ts';
import { worklynEnv } from '../support/app.ts';
import { median, report } from './report.ts';

const ROUNDS = Number(process.env.AGENT_ROUNDS ?? 7);

/** Each agent with none of the app's switches, and what makes it resume the folder's last session. */
const BARE = {
  claude: { start: ['--print'], resume: ['--print', '--continue'] },
  codex: {
    start: ['exec', '--skip-git-repo-check', '-'],
    resume: ['exec', '--skip-git-repo-check', 'resume', '--last', '-'],
  },
  gemini: { start: ['--skip-trust'], resume: ['--skip-trust', '--resume', 'latest'] },
  opencode: { start: ['run'], resume: ['run', '--continue'] },
};

for (const agent of AGENTS) {
  test(`${agent} until its first model request`, async ({ server, launch, env, model, folder, machine }) => {
    const { transport, userId } = server.account;
    const bareFolder = join(machine.home, 'bare');
    mkdirSync(bareFolder);
    model.script([], 'Done.');
    const app = await launch({ env: { ...env, ...worklynEnv(server.url, server.account) } });
    // Start-up asks each agent for its models, which would share the processor with what is timed.
    const isQuiet = async () => (await app.state('computer')).discovery.agents.every(({ models }) => models);
    await expect.poll(isQuiet, { timeout: 300_000 }).toBe(true);
    const { shownId: workspaceId } = await app.state('workspaces');
    const request = { prompt: 'Go', where: 'local', agent, folder, device: (await app.status()).device.id } as const;

    async function untilModelRequest(work) {
      let heardAt;
      const listen = ({ request: { method, socket } }: any) => {
        if (method === 'POST' && model.url.endsWith(`:${socket.localPort}`)) heardAt ??= performance.now();
      };
      subscribe('http.server.request.start', listen);
      const begun = performance.now();
      await work();
      unsubscribe('http.server.request.start', listen);
      return heardAt - begun;
    }
    let lastId;
    async function finish(started) {
      lastId = (await started).value.id;
      await expect.poll(() => findRun(server.backend, userId, lastId).status, { timeout: 120_000 }).toBe('done');
    }
    const bare = (args) =>
      execa(join(env.COMPANION_AGENT_PATH, agent), args, {
        ...{ cwd: bareFolder, input: 'Go', extendEnv: false },
        env: { ...env, PWD: bareFolder },
      });

    const times = { errand: [], bare: [], reply: [], resume: [] };
    // The first round fills caches on both sides, and is left out.
    for (let round = 0; round <= ROUNDS; round++) {
      times.errand.push(await untilModelRequest(() => finish(startErrand(transport, request))));
      times.reply.push(
        await untilModelRequest(() => finish(app.call('errands.start', { workspaceId, request, replyTo: lastId }))),
      );
      times.bare.push(await untilModelRequest(() => bare(BARE[agent].start)));
      times.resume.push(await untilModelRequest(() => bare(BARE[agent].resume)));
    }
    const [errand, started, reply, resumed] = Object.values(times).map((samples) => median(samples.slice(1)));
    report(`${agent}, medians of ${ROUNDS}`, [
      {
        measure: 'A reply, beside the CLI with resume',
        unit: 'ms',
        ours: reply,
        peer: resumed,
        target: '4x',
        met: resumed / reply >= 4,
      },
      {
        measure: 'A new errand, beside the bare CLI',
        unit: 'ms',
        ours: errand,
        peer: started,
        target: '100 ms more',
        met: errand - started <= 100,
      },
    ]);
  });
}
