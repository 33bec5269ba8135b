import { countBy } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AGENT_LIMITS } from '#electron/agents/limits.ts';
import { openJournal } from '#electron/errands/runs/journal.ts';
import { describeRun } from '#electron/errands/runs/stored-run.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { createRig } from '../../support/errand-rig.ts';
import { MISSES_DAEMONS } from '../../support/fake-agent.ts';

const SEED = Number(process.env.FAULT_SEED ?? 7);
const ERRANDS = 500;
const IN_FLIGHT = 12;
const RESTART_EVERY = 60;

test.skipIf(MISSES_DAEMONS)(
  `${ERRANDS} errands under faults (seed ${SEED}): none runs twice, no answer is lost, no process is left`,
  async () => {
    const dice = fc.sample(fc.noBias(fc.nat(99)), { seed: SEED, numRuns: 50_000 }).values();
    const roll = (): number => dice.next().value;
    const rig = await createRig({ limits: { deviceLiveMs: 600_000 } });
    let endHost = rig.spawnHost();
    await rig.ready();

    const faults = [];
    rig.proxy.addRule(() => {
      const fault = ([{ kind: 'drop' }, { kind: 'lose-answer' }, { kind: 'status', status: 503 }] as const)[
        Math.floor(roll() / 4)
      ];
      if (fault) faults.push(fault.kind);
      return fault;
    });
    const ids = [];
    const open = () => ids.slice(-10 * IN_FLIGHT).filter((id) => !isOver(rig.onServer(id).status)).length;
    let restarts = 0;
    for (let number = 0; number < ERRANDS; number++) {
      await expect.poll(open, { interval: 20, timeout: 100_000 }).toBeLessThan(IN_FLIGHT);
      const script = [roll() < 2 && 'do:daemon', roll() < 10 && 'do:sleep 100', `do:say Answer ${number}.`];
      ids.push(await rig.ask(script.filter(Boolean).join('\n'), { folder: rig.folder(`folder-${roll() % 8}`) }));
      if (roll() < 8) rig.proxy.dropStreams();
      if (number % RESTART_EVERY === RESTART_EVERY - 1) {
        await endHost(++restarts % 4 === 0 ? 'SIGTERM' : 'SIGKILL');
        endHost = rig.spawnHost();
      }
    }
    const runs = [];
    for (const id of ids) runs.push(await rig.ended(id));
    await expect.poll(() => rig.beats().at(-1).running).toEqual([]);
    await expect.poll(() => rig.agent.survivors().length).toBeLessThanOrEqual(AGENT_LIMITS.idleAgents);
    await endHost('SIGTERM');
    expect(rig.agent.survivors()).toEqual([]);

    const spawns = countBy(rig.agent.runs(), ({ prompt }) => /Answer (\d+)\./.exec(prompt)[1]);
    expect(Math.max(...Object.values(spawns))).toBe(1);
    const journal = openJournal(`${rig.profile}/workspaces/main`, console);
    const outcomes = countBy(runs, ({ id, status, reply }, number) => {
      const here = describeRun(journal.get(id));
      expect(here).toMatchObject({ status, delivery: 'delivered' });
      if (status === 'done') expect([reply.text, spawns[number]]).toEqual([`Answer ${number}.`, 1]);
      if (here.problem?.code === 'unconfirmed') expect(spawns[number]).toBeUndefined();
      return here.problem?.code ?? status;
    });
    journal.close();
    console.log({ outcomes, faults: countBy(faults, String), restarts });
    const { done, unconfirmed, crashed = 0, closed = 0, ...others } = outcomes;
    expect(others).toEqual({});
    // Only an agent that was at work when the app went down may be cut short, and three work at a time.
    expect(crashed + closed).toBeLessThanOrEqual(3 * restarts);
    expect(unconfirmed).toBeGreaterThan(0);
    expect(done).toBeGreaterThan(0.85 * ERRANDS);
  },
  600_000,
);
