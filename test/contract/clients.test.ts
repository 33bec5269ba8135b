import { expect, test } from 'vitest';
import type { CallResult } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { readUserId } from '#shared/worklyn/account-client.ts';
import { ATOM_TYPES } from '#shared/worklyn/atom.ts';
import { getAtom, listAtoms } from '#shared/worklyn/atoms-client.ts';
import { streamChat } from '#shared/worklyn/chat.ts';
import { answerDirectories, endRun, removeDevice, reportDevice, takeRun } from '#shared/worklyn/device-client.ts';
import {
  browseDirectories,
  listCloudAgents,
  listDevices,
  makeDirectory,
  startErrand,
  stopErrand,
} from '#shared/worklyn/errand-client.ts';
import { followErrand, followWork } from '#shared/worklyn/errand-events.ts';
import { objectUrl, readLinkAt, requestDownloadLink, requestUploadLink } from '#shared/worklyn/files-client.ts';
import { acceptInvite, createInvite } from '#shared/worklyn/invite-client.ts';
import { createAssistant, getAssistant, readInbox, sendMessage } from '#shared/worklyn/message-client.ts';
import { followChanges, pullChanges, pushPatches, readHead } from '#shared/worklyn/sync-client.ts';
import { checkRequest, contract, NO_CONTRACT } from './openapi.ts';
import { type Caller, openWorkspace } from './workspace.ts';

const idleMs = 60_000;

/** A request that does not fit the contract fails as `offline`, with the mismatch as its reason. */
function checking({ transport }: Caller): Transport {
  return async (path, init) => {
    checkRequest(init?.method ?? 'GET', path, init?.body);
    return transport(path, init);
  };
}

async function value<Value>(call: Promise<CallResult<Value>>): Promise<Value> {
  const result = await call;
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

test("the types of atom are the contract's", ({ skip }) => {
  skip(!contract, NO_CONTRACT);
  expect(ATOM_TYPES).toEqual(contract.components.schemas.AtomType.enum);
});

test('the clients for the account, atoms, the feed and invites', async () => {
  const { me, other } = await openWorkspace();
  const transport = checking(me);
  const id = 'a/b c?';
  expect(await value(readUserId(transport))).toBe('me');
  const patches = [{ opId: '1', id, type: 'task', set: { name: 'Plan' }, unset: ['status'], quiet: true }];
  expect(await value(pushPatches(transport, { patches, from: 'user' }))).toMatchObject([
    { status: 'applied', cursor: 1 },
  ]);
  const atom = await value(getAtom(transport, id));
  const query = { type: 'task', order: 'oldest', updatedSince: atom.updated, limit: 200 } as const;
  expect(await value(listAtoms(transport, query))).toMatchObject({ atoms: [atom], malformed: [], more: false });
  expect(await value(readHead(transport))).toBe(1);
  expect(await value(pullChanges(transport, 0))).toMatchObject({ changes: [{ cursor: 1, atom }], reload: false });
  const events: unknown[] = [];
  await value(followChanges(transport, 5, { idleMs, onEvent: (event) => events.push(event) }));
  expect(events).toEqual([{ type: 'reload' }]);

  const token = await value(createInvite(transport, id));
  expect(await value(acceptInvite(checking(other), token))).toContain(encodeURIComponent(id));
  expect((await value(listAtoms(checking(other), { shared: true }))).atoms).toEqual([{ ...atom, role: 'viewer' }]);
  expect(await acceptInvite(transport, token)).toMatchObject({ ok: false, code: 'notFound', status: 404 });
});

test('the clients for errands, as the asker and as the computer', async () => {
  const transport = checking((await openWorkspace()).me);
  const device = 'laptop';
  const agents = [{ id: 'claude', label: 'Claude Code', where: ['local'], installed: true }];
  const reported = await value(
    reportDevice(transport, device, { name: 'Laptop', home: '/home/user', agents, running: [] }),
  );
  expect([await value(listDevices(transport)), await value(listCloudAgents(transport))]).toEqual([[reported], []]);
  const working = followWork(transport, device, {
    idleMs,
    async onEvent(event) {
      if (event.type === 'browse')
        await value(answerDirectories(transport, device, { path: event.path, directories: [] }));
      if (event.type === 'make') await value(answerDirectories(transport, device, { make: event.id, path: '/new' }));
      if (event.type !== 'run') return;
      await value(takeRun(transport, event.run.id, device));
      await value(endRun(transport, event.run.id, { status: 'done', text: 'Tidied.' }));
    },
  });
  expect(await value(browseDirectories(transport, device, '/a&b #'))).toEqual({ path: '/a&b #', directories: [] });
  expect(await value(makeDirectory(transport, device, { parent: '/', name: 'new' }))).toEqual({
    name: 'new',
    path: '/new',
  });

  const run = await value(startErrand(transport, { prompt: 'Tidy up', where: 'local', device, folder: '/new' }));
  const events: unknown[] = [];
  await value(followErrand(transport, run.id, { from: 0, idleMs, onEvent: (event) => events.push(event) }));
  expect(events).toEqual([
    { type: 'reply', kind: 'statement', text: 'Tidied.' },
    { type: 'done', status: 'done' },
  ]);
  expect((await value(stopErrand(transport, run.id))).status).toBe('done');
  await value(removeDevice(transport, device));
  await value(working);
});

test('the clients for files, messages, the assistant and chat', async () => {
  const transport = checking((await openWorkspace()).me);
  const upload = await value(requestUploadLink(transport, 'upload'));
  await fetch(upload.url, { method: 'PUT', body: 'Bytes' });
  await value(
    sendMessage(transport, { message: 'Keep this', attachment: [{ name: 'a.txt', url: objectUrl(upload) }] }, 'key'),
  );
  const { file } = (await value(readInbox(transport, { limit: 1 }))).messages[0] ?? {};
  for (const link of [readLinkAt(transport, file?.url ?? ''), requestDownloadLink(transport, file?.id ?? '')]) {
    expect(await (await fetch(await value(link))).text()).toBe('Bytes');
  }
  expect((await value(getAssistant(transport))).email).toBeNull();
  expect(await createAssistant(transport, 'Helper')).toMatchObject({ code: 'busy', status: 503 });
  const chat = streamChat(
    transport,
    { provider: 'groq', messages: [{ role: 'user', content: 'Hi' }] },
    { onText: expect.unreachable },
  );
  expect(await chat).toMatchObject({ ok: false, status: 402 });
});
