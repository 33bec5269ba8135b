import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createIreneClient } from '#shared/irene/client.ts';
import { ireneTransport } from '../support/irene-server.ts';
import { WRITTEN_TEXT } from '../support/scripted-model/dialects.ts';
import { AGENTS, expect, test } from './fixture.ts';

for (const agent of AGENTS) {
  test(`${agent} writes a file for an errand sent to the app`, async ({ launch, env, model, folder }) => {
    const app = await launch({ args: ['--local'], env });
    await expect.poll(async () => (await app.status()).device?.live).toBe(true);
    const { local, device } = await app.status();
    const headers = { authorization: `Bearer ${readFileSync(local.tokenFile, 'utf8')}`, 'x-app-id': local.appId };
    const devices = async () => (await (await fetch(`${local.url}/errand/devices`, { headers })).json()).devices;
    await expect
      .poll(async () => (await devices())[0].agents)
      .toContainEqual(expect.objectContaining({ id: agent, installed: true }));

    model.script([{ write: join(folder, 'result.txt') }], 'The file is written.');
    const body = JSON.stringify({ where: 'local', device: device.id, agent, folder, prompt: 'Write result.txt' });
    const run = await (await fetch(`${local.url}/errand`, { method: 'POST', headers, body })).json();
    const events = await (await fetch(`${local.url}/errand/${run.id}`, { headers })).text();
    expect(events).toContain('The file is written.');
    expect(events).toContain('"status":"done"');
    expect(readFileSync(join(folder, 'result.txt'), 'utf8')).toBe(WRITTEN_TEXT);
  });
}

async function openLocalIrene(launch, env) {
  const app = await launch({ args: ['--local'], env });
  await expect.poll(async () => (await app.status()).local?.ireneUrl).toBeDefined();
  const { ireneUrl, tokenFile } = (await app.status()).local;
  const token = readFileSync(tokenFile, 'utf8');
  return { client: createIreneClient(ireneTransport(ireneUrl, token)), token, tokenFile };
}

test("claude's permission questions pause a local Irene turn: one allow, one deny, one answer", async ({
  launch,
  env,
  model,
  machine,
}) => {
  const { client } = await openLocalIrene(launch, env);
  const session_id = (await client.newSession()).value;
  const folder = join(machine.profile, 'local', 'irene', 'sessions', session_id);
  const options = ['Green', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  model.script(
    [
      { write: join(folder, 'allowed.txt') },
      { shell: 'touch denied.txt' },
      { tool: 'AskUserQuestion', input: { questions } },
    ],
    'Finished.',
  );
  const decisions = [
    { decision: 'allow', note: 'a-note-with-the-allow' },
    { decision: 'deny', reason: 'a-reason-for-the-deny' },
    { decision: 'answer', payload: { answer: 'an-answer-of-my-own' } },
  ];
  const pauses = [];
  const streamed = await client.stream(
    { message: 'Go', session_id },
    {
      signal: new AbortController().signal,
      idleMs: 120_000,
      async onFrame({ type, data }) {
        if (type !== 'paused') return;
        const decision = decisions[pauses.push(data) - 1];
        if (decision.decision === 'deny') await client.nudge(session_id, 'a-nudge-on-the-way');
        await client.resume({ ...data, ...decision });
      },
    },
  );

  expect(streamed.ok).toBe(true);
  expect(pauses).toMatchObject([
    { name: 'Write' },
    { args: { command: 'touch denied.txt' } },
    { options: ['Green', 'Blue'] },
  ]);
  expect(readdirSync(folder).filter((name) => !name.startsWith('.'))).toEqual(['allowed.txt']);
  const heard = model.requests.map((request) => request.match(/an?-(note|reason|nudge|answer)-[a-z-]+/g)?.length ?? 0);
  expect(heard).toEqual([0, 1, 3, 4]);
  expect((await client.transcript(session_id)).value.messages.slice(-2)).toMatchObject([
    { role: 'assistant', text: 'Finished.' },
    { role: 'done', termination_reason: 'completed' },
  ]);
});

test("claude with every tool approved gets neither the app's token nor out of its session's folder", async ({
  launch,
  env,
  model,
  machine,
}) => {
  const { client, token, tokenFile } = await openLocalIrene(launch, env);
  model.script(
    [
      { read: tokenFile },
      { shell: 'cp ../../../tok?n copy.txt; cat copy.txt; echo > made.txt' },
      { write: join(machine.home, 'outside.txt') },
      { write: '~/outside.txt' },
    ],
    'Finished.',
  );
  const { answer, session_id } = (await client.run({ message: 'Go', approve_all: true })).value;
  expect(answer).toBe('Finished.');
  expect(model.requests.join().includes(token)).toBe(false);
  const folder = join(machine.profile, 'local', 'irene', 'sessions', session_id);
  expect(readdirSync(folder).filter((name) => !name.startsWith('.'))).toEqual(['made.txt']);
  expect(readdirSync(machine.home)).not.toContain('outside.txt');
});
