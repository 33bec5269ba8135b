import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { copyWorkspace } from '#electron/workspace/outbox/copy-workspace.ts';
import { change, create, ownAtoms, refusing, setUp, write } from './computer.ts';
import { attach, fetched } from './files.ts';

const copyBetween = (local, account) =>
  copyWorkspace({
    from: { id: 'local', transport: local.transport, files: local.computer.files },
    to: { id: 'account', outbox: account.computer.outbox, files: account.computer.files },
  });

test('the local workspace is copied once, with its tree, links and files', async () => {
  const [local, account] = [await setUp(), await setUp()];
  await write(
    local.transport,
    create('project', { name: 'Project' }, 'project'),
    {
      patch: {
        id: 'task',
        type: 'task',
        set: { name: 'Task', 'metadata.dueDate': { year: 2030, month: 1, day: 2 } },
        join: ['project'],
      },
    },
    create('link', { name: 'Local name', src: 'url:x', parent: 'task' }, 'link'),
    { patch: { id: 'project', type: 'project', set: { 'refs.about': 'task' } } },
    change('task', { status: 'done' }),
  );
  const bytes = randomBytes(1000);
  await attach(local.computer, 'file', bytes, 'task');
  await local.computer.drain();
  await write(account.transport, create('held', { name: 'Account name', src: 'url:x' }, 'link'));
  const copy = () => copyBetween(local, account);

  expect(await copy()).toMatchObject({ value: 4 });
  await account.computer.restart();
  expect(await copy()).toMatchObject({ value: 0 });
  await account.computer.drain();
  expect(account.computer.unsent()).toEqual([]);
  const copies = Object.values(await ownAtoms(account.transport));
  expect(copies.map(({ name }) => name).sort()).toEqual(['Account name', 'Project', 'Task', 'file.bin']);
  const named = Object.fromEntries(copies.map((atom) => [atom.name, atom]));
  expect(named).toMatchObject({
    Task: { status: 'done', parents: [named.Project.id], metadata: { dueDate: { year: 2030 } } },
    Project: { refs: { about: named.Task.id } },
    'file.bin': { parent: named.Task.id },
  });
  account.computer.files.cache.trim(0);
  expect((await fetched(account.computer, named['file.bin'].id)).equals(bytes)).toBe(true);
});

test('a later copy adds new links and late parents, and leaves alone what was moved in the account', async () => {
  const [local, account] = [await setUp(), await setUp()];
  const named = (id, set = {}) => create(id, { name: id, ...set });
  const joining = (container) => ({ patch: { id: 'task', type: 'task', join: [container] } });
  async function copied() {
    await copyBetween(local, account);
    await account.computer.drain();
    return Object.fromEntries(Object.values(await ownAtoms(account.transport)).map((atom) => [atom.name, atom]));
  }
  await write(
    local.transport,
    named('sample', { 'metadata.sample': true }),
    named('comment', { parent: 'sample' }),
    named('first'),
    named('task'),
    named('step', { parent: 'task' }),
    joining('first'),
  );
  const before = await copied();
  await write(account.transport, change(before.step.id, { parent: before.first.id }));

  await write(local.transport, change('sample', { 'metadata.sample': false }), named('second'), joining('second'));
  const { sample, comment, first, second, task, step } = await copied();
  expect([comment.parent, step.parent]).toEqual([sample.id, first.id]);
  expect(task.parents?.sort()).toEqual([first.id, second.id].sort());
});

test('a copy that was discarded can be made again, and a secret’s value is never listed', async () => {
  const [local, account] = [await setUp(), await setUp()];
  await write(local.transport, create('key', { name: 'Deploy key', content: 'swordfish' }, 'secret'));
  account.computer.intercept = refusing(() => 'forbidden');
  await copyBetween(local, account);
  await account.computer.drain();
  expect(account.computer.unsent()).toMatchObject([{ state: 'refused', text: 'Deploy key' }]);
  account.computer.outbox.discard(account.computer.unsent().map(({ key }) => key));

  account.computer.intercept = refusing(() => undefined);
  expect(await copyBetween(local, account)).toMatchObject({ value: 1 });
  await account.computer.drain();
  expect(Object.values(await ownAtoms(account.transport))).toMatchObject([{ content: 'swordfish' }]);
});
