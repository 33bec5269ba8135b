import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

// What looks like the end of a turn, or like its answer, and is not.

const done = { status: 'done', answer: 'All done.' };

test('opencode goes on after it has summed up a full context', async ({ run, model, folder }) => {
  writeFiles(folder, { 'notes.txt': 'Long' });
  // The command outlasts the time that an agent gets to exit after its result.
  const steps = [{ read: join(folder, 'notes.txt'), inputTokens: 100_000 }, { shell: 'sleep 5; touch finished' }];
  model.script(steps, done.answer);
  expect(await run('opencode', { access: 'network' })).toMatchObject(done);
  expect(model.requests.at(-1)).toContain('Continue if you have next steps');
  expect(existsSync(join(folder, 'finished'))).toBe(true);
});

test('gemini fails, with its reason, when it is caught in a loop or the model says nothing', async ({
  run,
  model,
  folder,
}) => {
  writeFiles(folder, { 'notes.txt': 'Again' });
  model.script(Array(30).fill({ read: join(folder, 'notes.txt') }), done.answer);
  expect.soft(await run('gemini')).toMatchObject({ status: 'failed', error: expect.stringContaining('Loop detected') });
  model.script([], '');
  expect(await run('gemini')).toMatchObject({ status: 'failed', error: expect.stringMatching(/empty/i) });
});

test('claude leaves no command in the background, and resumes after a stop in the middle of one', async ({
  run,
  model,
  folder,
}) => {
  const slow = { tool: 'Bash', input: { command: 'sh -c "sleep 60"', timeout: 1000 } };
  model.script([slow, { shell: 'touch started; sleep 600' }], done.answer);
  const stop = new AbortController();
  const first = run('claude', { access: 'network', signal: stop.signal });
  await expect.poll(() => existsSync(join(folder, 'started')), { timeout: 60_000 }).toBe(true);
  stop.abort();
  expect(['timed out', 'moved to the background'].map((text) => model.requests.at(-1).includes(text))).toEqual([
    true,
    false,
  ]);

  // It outlasts the time that an agent gets to exit after its result.
  model.script([{ shell: 'sh -c "sleep 5; touch finished"' }], done.answer);
  expect(await run('claude', { access: 'network', resume: (await first).sessionId })).toMatchObject(done);
  expect(existsSync(join(folder, 'finished'))).toBe(true);
});

test('claude’s answer is whole when the output limit cuts it in parts', async ({ run, model, folder }) => {
  model.script([{ write: join(folder, 'a.txt') }, { cut: 'One, ' }, { cut: 'two, ' }], 'three.');
  expect(await run('claude')).toMatchObject({ status: 'done', answer: 'One, two, three.' });
});

test('codex is not done when it says nothing after a tool that makes no item, and is when it leaves a command running', async ({
  run,
  model,
}) => {
  const plan = { tool: 'update_plan', input: { plan: [{ step: 'Look', status: 'pending' }] } };
  model.script([plan], '');
  expect(await run('codex')).toMatchObject({ code: 'noAnswer' });
  model.script([{ tool: 'exec_command', input: { cmd: 'sleep 600', yield_time_ms: 300 } }], done.answer);
  expect(await run('codex')).toMatchObject(done);
});
