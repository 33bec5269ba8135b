import { once } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { noop, range } from 'es-toolkit';
import { openJournal } from '#electron/errands/runs/journal.ts';
import { expect } from '../support/app.ts';
import { button, test } from '../support/errand-app.ts';
import { median, report } from './report.ts';

const ROUNDS = Number(process.env.PAGE_ROUNDS ?? 15);
const STEPS = 5000;
const OUTPUT = 'export const answer = compute(question, options);\n'.repeat(10);

/** Four steps in five are a tool call with 500 characters of output, and the fifth is a line of text. */
function addConversation(journal, workspaceId, name, turns) {
  for (const turn of range(turns)) {
    const id = `${name}-${turn}`;
    const answer = `The end of ${id}`;
    const phase = { name: 'ended', status: 'done', delivery: 'delivered' };
    const about = { workspaceId, title: name, thread: `${name}-0`, place: 'here', agent: 'claude', access: 'default' };
    journal.add({ ...about, id, prompt: 'Go on', answer, phase, startedAt: new Date().toISOString(), seen: true });
    for (const step of range(STEPS / turns)) {
      const call = { id: `call-${step}`, name: 'Read' };
      if (step % 5 === 0) journal.events.append(id, { type: 'text', text: `Now I look at **part ${step}**.` });
      else {
        journal.events.append(id, { type: 'toolCall', ...call, input: { file_path: `src/part-${step}.ts` } });
        journal.events.append(id, { type: 'toolResult', id: call.id, output: OUTPUT, failed: false });
      }
    }
    journal.events.append(id, { type: 'text', text: answer });
  }
}

/** From the change of route to the frame after the last answer is in the page. */
function timeOpening(page, id) {
  return page.evaluate(async (run) => {
    const begun = performance.now();
    location.hash = `/errands/${run}`;
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector('[aria-label=Answer]')?.textContent.includes(`The end of ${run}`));
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - begun;
  }, id);
}

function row(measure, samples, target) {
  const ours = median(samples);
  return { measure: `${measure}, median`, unit: 'ms', ours, target, met: ours <= target };
}

test('the errand page', async ({ account, machine }) => {
  const first = await account.openReady();
  const { shownId: workspaceId } = await first.state('workspaces');
  await first.quit();
  const journal = openJournal(join(machine.profile, 'workspaces', workspaceId), {
    info: noop,
    warn: noop,
    error: noop,
  });
  addConversation(journal, workspaceId, 'one', 1);
  addConversation(journal, workspaceId, 'fifty', 50);
  journal.close();

  const app = await account.openReady();
  const { page } = app;
  const openings = { 'one-0': [], 'fifty-49': [] };
  for (const _ of range(ROUNDS)) {
    for (const [id, samples] of Object.entries(openings)) {
      // Leaving the page drops all that it has read.
      await app.go('/errands');
      await expect(page.getByLabel('Filter')).toBeVisible();
      samples.push(await timeOpening(page, id));
    }
  }

  const prompt = range(ROUNDS).map((round) => `do:reach host-${round}.test`);
  const { device } = await app.status();
  const request = { prompt: prompt.join('\n'), where: 'local', device: device.id, folder: account.folder };
  await app.go(`/errands/${(await app.call('errands.start', { workspaceId, request })).value.id}`);
  await page.evaluate(() =>
    addEventListener('click', ({ timeStamp }) =>
      Object.assign(globalThis, { clickedAt: performance.timeOrigin + timeStamp }),
    ),
  );
  const allows = [];
  for (const round of range(ROUNDS)) {
    await expect(page.getByRole('region', { name: /^Approval/ })).toContainText(`host-${round}.test`);
    // The agent writes to its folder as soon as it is told.
    const watcher = watch(account.agent.folder);
    const told = once(watcher, 'change').then(() => performance.timeOrigin + performance.now());
    await button(page, 'Allow once').click();
    allows.push((await told) - (await page.evaluate(() => globalThis.clickedAt)));
    watcher.close();
  }

  report('The errand page', [
    row('Allow clicked to the agent told', allows, 50),
    row('A 5,000-step conversation opened, in one turn', openings['one-0'], 100),
    row('A 5,000-step conversation opened, in 50 turns', openings['fifty-49'], 100),
  ]);
});
