import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeSampleFolder } from '#electron/agents/built-in/sample-folder.ts';
import type { Turn } from '#electron/agents/turn.ts';
import { BUILT_IN_AGENT, BUILT_IN_PROMPTS } from '#shared/agents/built-in.ts';
import { setUp } from './set-up.ts';

function setUpSample() {
  const { home, run, stop } = setUp();
  const folder = join(home, 'sample');
  makeSampleFolder(folder);
  const ask = (prompt: string, turn?: Partial<Turn>) => run(prompt, { agent: BUILT_IN_AGENT.id, folder, ...turn });
  return { home, folder, ask, stop };
}

test('its three prompts do real work in the sample folder, and it says that it has no model', async () => {
  const { ask, folder } = setUpSample();
  const [report, read, write] = BUILT_IN_PROMPTS;
  expect((await ask(report)).answer).toMatch(/no model.*3 files \(2 \.md, 1 \.csv\) and 0 folders/);
  expect((await ask(` ${read.replace('Read', 'read')}.\r\n`)).answer).toContain('# Sample folder');
  expect(await ask(write)).toMatchObject({ status: 'done', denials: [] });
  makeSampleFolder(folder);
  expect(readFileSync(join(folder, 'hello.txt'), 'utf8')).toBe('Hello from Worklyn Companion\n');
});

test.each(['Fix the tests', 'Write poem: about spring', 'Read everything'])(
  '"%s" gets what it can do',
  async (prompt) => {
    const { ask, folder } = setUpSample();
    expect(await ask(prompt)).toMatchObject({ status: 'done', answer: expect.stringContaining(BUILT_IN_PROMPTS[2]) });
    expect(readdirSync(folder)).toHaveLength(3);
  },
);

test('a missing file is a failure that names it', async () => {
  expect(await setUpSample().ask('Read "no such.txt"')).toMatchObject({
    error: expect.stringContaining('no such.txt'),
  });
});

test('no path reads or writes outside the folder', async () => {
  const { ask, home, folder } = setUpSample();
  const outside = join(home, 'sample-sibling');
  mkdirSync(outside);
  writeFileSync(join(outside, 'private.txt'), 'kept private');
  symlinkSync(outside, join(folder, 'door'));
  symlinkSync(join(outside, 'private.txt'), join(folder, 'link.txt'));
  symlinkSync(join(outside, 'new.txt'), join(folder, 'dangling.txt'));
  const way = fc.array(fc.constantFrom('..', '.', 'door', 'absent', 'sample', 'sample-sibling'), { maxLength: 2 });
  const name = fc.constantFrom('private.txt', 'link.txt', 'dangling.txt', 'new.txt');
  const property = fc.asyncProperty(way, name, async (segments, file) => {
    const path = [...segments, file].join('/');
    expect((await ask(`Read ${path}`)).answer).not.toContain('kept private');
    await ask(`Write ${path}: changed`);
    expect(readdirSync(outside)).toEqual(['private.txt']);
    expect(readFileSync(join(outside, 'private.txt'), 'utf8')).toBe('kept private');
    expect(existsSync(join(home, file))).toBe(false);
  });
  await fc.assert(property, {
    seed: 1,
    numRuns: 150,
    examples: [
      [[], 'dangling.txt'],
      [[], 'link.txt'],
      [[outside], 'private.txt'],
    ],
  });
  expect((await ask('Read door/private.txt')).denials).toEqual([{ tool: 'read_file', detail: 'door/private.txt' }]);
});

test.each<[string, Partial<Turn>]>([
  ['a.txt', { access: 'readOnly' }],
  ['.git/hooks/pre-commit', {}],
  ['a.txt', { asksBeforeChanges: true, ask: async () => ({ allow: false, reason: 'Not now.' }) }],
])('writing %s is denied under %o', async (path, turn) => {
  const { ask, folder } = setUpSample();
  expect((await ask(`Write ${path}: text`, turn)).denials).toEqual([{ tool: 'write_file', detail: path }]);
  expect(readdirSync(folder)).toHaveLength(3);
});

test('a stop while it waits for approval writes nothing', async () => {
  const { ask, folder, stop } = setUpSample();
  const approve = () => new Promise<never>(() => stop.abort());
  expect(await ask('Write a.txt: text', { asksBeforeChanges: true, ask: approve })).toMatchObject({
    status: 'stopped',
  });
  expect(readdirSync(folder)).toHaveLength(3);
});
