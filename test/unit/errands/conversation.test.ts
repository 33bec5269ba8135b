import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRig, unwrap } from '../../support/errand-rig.ts';
import { installFakeAcpAgent } from '../../support/fake-acp-agent.ts';
import { MISSES_DAEMONS } from '../../support/fake-agent.ts';

async function setUp(options = {}) {
  const rig = await createRig();
  const host = await rig.start(options);
  const start = async (prompt, more = {}) => unwrap(await rig.startHere(host, prompt, more)).id;
  const send = async (prompt, more = {}) => (await rig.ended(await start(prompt, more))).id;
  const pids = () => rig.agent.runs().map(({ pid }) => pid);
  return { rig, host, start, send, pids };
}

test('a reply finds its agent still there, unless the level has changed', async () => {
  const { rig, send, pids } = await setUp();
  const replyTo = await send('One');
  await send('Two', { replyTo });
  await send('Three', { replyTo });
  await send('Plan', { replyTo, isReadOnly: true });
  const [first, , , last] = pids();
  expect(pids()).toEqual([first, first, first, last]);
  expect(rig.agent.survivors()).toEqual([last]);
  expect(new Set(rig.agent.runs().map(({ sessionId }) => sessionId)).size).toBe(1);
});

test('at most two agents wait for a reply, and none once the time is up', async () => {
  const { rig, send, pids } = await setUp();
  for (const prompt of ['One', 'Two', 'Three']) await send(prompt);
  await expect.poll(rig.agent.survivors).toEqual(pids().slice(1));
  const brief = await setUp({ limits: { idleMs: 50 } });
  await brief.send('One');
  await expect.poll(brief.rig.agent.survivors).toEqual([]);
});

test.skipIf(MISSES_DAEMONS)('what a turn started is ended with it, in a kept agent too', async () => {
  const { rig, send } = await setUp();
  await send('do:daemon', { replyTo: await send('One') });
  expect(rig.agent.survivors()).toEqual([]);
});

test('a message during a run steers it, and one that comes too late is not taken', async () => {
  const { rig, host, start } = await setUp();
  const id = await start('do:hear');
  await rig.spawned(1);
  expect(unwrap(await host.call('errands.steer', { id, text: 'Use tabs' }))).toBe(true);
  expect(await rig.ended(id)).toMatchObject({ reply: { text: 'Use tabs' } });
  expect((await host.call('errands.events', { id })).events).toContainEqual(
    expect.objectContaining({ type: 'user', text: 'Use tabs', duringTurn: 'steered' }),
  );
  expect(unwrap(await host.call('errands.steer', { id, text: 'Late' }))).toBe(false);
});

test('an image goes in the message, and a file where the agent can read it', async () => {
  const { rig, host, send } = await setUp();
  const files = [
    { name: 'shot.png', mimeType: 'image/png', bytes: new Uint8Array([1, 2, 3]) },
    { name: '../../notes.txt', mimeType: 'text/plain', bytes: new TextEncoder().encode('Attached') },
  ];
  const id = await send('Look', { files });
  const [{ prompt, images }] = rig.agent.runs();
  expect(images).toEqual(['image/png']);
  const [, path] = /^- (.*\/given\/file-\w+\/notes\.txt)$/m.exec(prompt);
  expect(readFileSync(path, 'utf8')).toBe('Attached');
  const [attachment] = (await host.call('errands.get', { id })).attachments;
  expect(await host.call('errands.attachment', { id, attachment })).toEqual(files[0].bytes);
});

test('a read-only errand stays so when it arrives only after a restart', async () => {
  const { rig, host } = await setUp();
  rig.proxy.silenceStreams('/errand/work/');
  rig.proxy.inject(({ path }) => path === '/errand', { kind: 'lose-answer' });
  expect(await rig.startHere(host, 'Plan it', { isReadOnly: true })).toMatchObject({ ok: false });
  await host.quit();
  const next = rig.boot();
  await expect.poll(() => next.call('errands.list', { workspaceId: 'main' })).toMatchObject([{ access: 'readOnly' }]);
});

test('a usage limit is named with its reset time, and frees the folder', async () => {
  const { rig, start, send } = await setUp();
  const limited = await start(`do:limit ${Date.UTC(2031, 4, 15, 12)}`);
  expect((await rig.ended(limited)).reply.text).toMatch(/usage limit\. It resets at May 1[456]/);
  expect(rig.onServer(await send('Next')).status).toBe('done');
});

test('an agent’s models reach the server, and its commands the composer', async () => {
  const { rig, host } = await setUp();
  const models = async () => (await rig.devices())[0].agents[0].providers?.[0].models.map(({ id }) => id);
  await expect.poll(models).toEqual(['small', 'large']);
  const commandsIn = (folder) => host.call('errands.commands', { agent: 'claude', folder });
  expect(await commandsIn(rig.folder('work'))).toMatchObject([{ name: 'review' }]);
  expect(await commandsIn(rig.root)).toEqual([]);
  expect(rig.agent.runs()).toEqual([]);
});

test('a folder’s added paths and variables reach the folders in it, and its hooks only itself', async () => {
  const turns = [];
  const { rig, host, send } = await setUp({
    wrapAgents: (agents) => ({ ...agents, runTurn: (turn) => turns.push(turn) && agents.runTurn(turn) }),
  });
  const change = (options) => host.call('computer.changeFolderOptions', { path: ' ~/work/ ', ...options });
  const [work, npmrc] = [rig.folder('work'), join(rig.home, '.npmrc')];
  writeFileSync(npmrc, '');
  symlinkSync(rig.profile, join(rig.home, 'link'));
  for (const path of ['~', '~/link', rig.root, '~/absent'])
    expect(await change({ paths: [path] })).toMatchObject({ ok: false });
  expect(await change({ variables: ['NPM_TOKEN=secret'] })).toMatchObject({ code: 'invalid' });
  unwrap(await change({ paths: ['~/.npmrc'], variables: [' $NPM_TOKEN'] }));
  unwrap(await change({ runsExtensions: true }));
  await send('One');
  for (const name of ['work/inner', 'other']) await rig.ended(await rig.ask('Two', { folder: rig.folder(name) }));
  expect(turns).toMatchObject([
    { folder: work, extraPaths: [npmrc], extraVariables: ['NPM_TOKEN'], runsExtensions: true },
    { extraPaths: [npmrc], runsExtensions: false },
    { extraPaths: [], extraVariables: [] },
  ]);
});

test('an agent that the user adds by its command works only where it is allowed', async () => {
  const { rig, host } = await setUp();
  const program = installFakeAcpAgent(rig.folder('my tools'));
  const add = (command, label = 'My agent') => host.call('computer.addAgent', { label, command });
  expect(await add('./opencode acp')).toMatchObject({ code: 'invalid' });
  expect(await add('absent --acp')).toMatchObject({ code: 'missing' });
  unwrap(await add(` "${program}"  acp `));
  expect(await add(`"${program}"`, 'my AGENT')).toMatchObject({ code: 'nameTaken' });
  const [{ id: agent }] = host.desktop.computer().settings.customAgents;
  await expect
    .poll(async () => (await rig.devices())[0].agents)
    .toContainEqual(expect.objectContaining({ id: agent, installed: true }));
  const answerIn = async (name) =>
    (await rig.ended(await rig.ask('do:say Here', { agent, folder: rig.folder(name) }))).reply.text;

  expect(await answerIn('work')).toContain('only in the folders where it is allowed');
  unwrap(await host.call('computer.changeFolderOptions', { path: rig.folder('work'), customAgents: [agent] }));
  expect(await answerIn('work')).toBe('Here');
  expect(await answerIn('other')).toContain('only in the folders where it is allowed');
  unwrap(await host.call('computer.removeAgent', { id: agent }));
  expect(host.desktop.computer().discovery.agents.map(({ id }) => id)).not.toContain(agent);
});
