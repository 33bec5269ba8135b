import { execFileSync } from 'node:child_process';
import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseFrontMatter, readDefinitions } from '#electron/agents/instructions/definitions.ts';
import { readInstructionFile, withImports } from '#electron/agents/instructions/instruction-files.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { writeFiles } from '../../support/scripted-model/agent-home.ts';

function setUp(files: Record<string, string>, links: Record<string, string> = {}) {
  const above = realpathSync(scratchFolder());
  const folder = join(above, 'work');
  writeFiles(folder, { '../private.md': 'private', '../.env': 'private', ...files });
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(folder, link));
  return { above, folder };
}

test('definitions are found through links that stay inside, and nothing else is read or waited for', async () => {
  const { folder } = setUp(
    { 'commands/a.md': 'A', 'shared/b.md': 'B', 'commands/huge.md': 'x'.repeat(5 * 2 ** 20) },
    {
      'commands/more': '../shared',
      'commands/loop': '.',
      'commands/out.md': '../../private.md',
      'commands/up': '../..',
    },
  );
  execFileSync('mkfifo', [join(folder, 'commands/pipe.md')]);
  const found = await readDefinitions(folder, join(folder, 'commands'));
  expect(found.map(({ name, body }) => `${name} ${body}`)).toEqual(['a.md A', 'more/b.md B']);
});

test('imports are followed once each, and only within the folder', async () => {
  const { folder } = setUp(
    { 'A.md': '@b.md @../private.md @out.md a@c.md\n```\n@c.md\n```', 'b.md': '@A.md @b.md#part', 'c.md': 'C' },
    { 'out.md': '../private.md' },
  );
  const files = await withImports(folder, await readInstructionFile(folder, folder, 'A.md'));
  expect(files.map(({ path }) => path)).toEqual([join(folder, 'A.md'), join(folder, 'b.md')]);
});

test('above the folder, a link may lead only to Markdown under the same directory', async () => {
  const { above, folder } = setUp(
    { keep: '' },
    { '../A.md': 'private.md', '../B.md': '.env', '../C.md': '/etc/hosts' },
  );
  const read = await Promise.all(['A.md', 'B.md', 'C.md'].map((name) => readInstructionFile(folder, above, name)));
  expect(read.map((file) => file?.text)).toEqual(['private', undefined, undefined]);
});

test.each([
  ['---\r\nname: a\r\n---\r\nBody', { name: 'a' }, 'Body'],
  ['---\ndescription: Use when: asked\nname: a\n---\nBody', { description: 'Use when: asked', name: 'a' }, 'Body'],
  ['---\n- a list\n---\nBody', {}, 'Body'],
  ['Body\n---\nname: a\n---\n', {}, 'Body\n---\nname: a\n---\n'],
])('the heading of %j', async (text, attributes, body) => {
  expect(await parseFrontMatter(text)).toEqual({ attributes, body });
});
