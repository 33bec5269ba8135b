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

test.skipIf(MISSES_DAEMONS)(
  `approvals and steering, with a kill at each phase (seed ${SEED}): nothing runs twice, or without its allow`,
  async () => {
    const dice = fc.sample(fc.noBias(fc.nat(99)), { seed: SEED, numRuns: 1000 }).values();
    const roll = (): number => dice.next().value;
    const rig = await createRig({ limits: { deviceLiveMs: 600_000 } });
    const spawnHost = () => rig.spawnHost({ hasRecentInput: true });
    let host = spawnHost();
    await rig.ready();
    const soon = (read) => expect.poll(read, { interval: 10, timeout: 60_000 });
    const allowed = new Set();
    const earlierAllows = [];
    const KILLS = ['sent', 'taken', 'asked', 'decided', 'steered', 'stopping', 'answered', 'never'];

    for (const [number, killAt] of [...KILLS, ...KILLS].entries()) {
      const [target, words] = [`host-${number}.test`, `Steer ${number}.`];
      const acts = () => rig.agent.acts().map((act) => act.target);
      let wasKilled = false;
      async function reach(phase) {
        if (phase !== killAt) return;
        await host('SIGKILL');
        rig.proxy.heal();
        host = spawnHost();
        wasKilled = true;
      }
      const isCut = () => wasKilled && isOver(rig.onServer(id).status);
      if (killAt === 'answered') rig.proxy.inject('/errand/end/', { kind: 'hang' });
      const id = await rig.ask(
        `do:reach ${target}\ndo:hear${killAt === 'stopping' ? '\ndo:stubborn\ndo:say Stop me\ndo:hang' : ''}`,
      );
      await reach('sent');
      await soon(() => rig.onServer(id).status).not.toBe('waiting');
      await reach('taken');

      const question = async () => (await host.call('questions'))?.[0];
      await soon(async () => isCut() || (await question())).toBeTruthy();
      const asked = await question();
      await reach('asked');
      // No old decision answers a new request, not even one that was given to the very same call.
      for (const old of earlierAllows) expect(await host.call('errands.answer', old)).toMatchObject({ ok: false });
      if (asked) {
        const decision = roll() < 50 ? 'allow' : 'deny';
        const answer = { id: asked.card.id, digest: asked.digest, decision, remark: '' };
        const { ok } = await host.call('errands.answer', answer);
        expect(ok).toBe(killAt !== 'asked');
        if (ok && decision === 'allow') allowed.add(target);
        earlierAllows.push({ ...answer, decision: 'allow' });
      }
      await reach('decided');
      await host.call('errands.steer', { id, text: words });
      await soon(() => isCut() || acts().includes(words)).toBe(true);
      await reach('steered');
      if (killAt === 'stopping') {
        await soon(async () => JSON.stringify(await host.call('errands.events', { id }))).toContain('Stop me');
        await host.call('errands.stop', { id });
        await reach('stopping');
      }
      if (killAt === 'answered') await soon(() => rig.proxy.seen(`/errand/end/${id}`).length).toBeGreaterThan(0);
      await reach('answered');

      const { status, reply } = await rig.ended(id);
      if (killAt === 'stopping') expect(status).toBe('stopped');
      if (['answered', 'never'].includes(killAt)) expect([status, reply.text.split('\n')[0]]).toEqual(['done', words]);
    }
    await host('SIGTERM');
    expect(rig.agent.survivors()).toEqual([]);
    const done = rig.agent.acts();
    expect(Math.max(...Object.values(countBy(done, ({ target }) => target)))).toBe(1);
    expect(Math.max(...Object.values(countBy(rig.agent.runs(), ({ prompt }) => prompt)))).toBe(1);
    const reached = done.filter(({ action }) => action === 'reach').map(({ target }) => target);
    expect(reached.filter((target) => !allowed.has(target))).toEqual([]);
    expect(reached.length).toBeGreaterThan(0);
  },
  600_000,
);
