import fc from 'fast-check';
import { Lexer } from 'marked';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { NO_BLOCKS, readBlocks } from '#renderer/ui/markdown/blocks.ts';
import { chunkCode } from '#renderer/ui/markdown/code-chunks.ts';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';

const html = (text: string): string => renderToStaticMarkup(createElement(Markdown, { text }));

const PIECES = [
  '\n',
  '\n\n',
  '\n\n',
  '\r\n',
  'word ',
  '# ',
  '- ',
  '1. ',
  '> ',
  '    ',
  '```',
  '```js\n',
  '---',
  '**',
  '`',
  '| a | b |\n',
  '|-|-|\n',
  '[x]',
  '[x]: http://a.test\n',
  '<div>',
  '<!--',
  '-->',
  '- [ ] ',
];
const markdown = fc.array(fc.constantFrom(...PIECES), { maxLength: 60, size: 'max' }).map((pieces) => pieces.join(''));

const LINES = [
  '- a\n',
  '- **b**\n\n',
  '1. a\n',
  '  - a\n',
  ' -  a\n',
  '- [x] a\n',
  '| a | [x] |\n',
  '| a | b |\n|-|-|\n| c |\n',
];
const run = fc
  .tuple(fc.constantFrom(...LINES), fc.integer({ min: 1, max: 9 }))
  .map(([line, count]) => line.repeat(count));
const longBlocks = fc
  .array(fc.oneof(run, run, fc.constantFrom(...PIECES)), { maxLength: 10, size: 'max' })
  .map((pieces) => pieces.join(''));

test.each([
  ['any text', markdown],
  ['long lists and tables', longBlocks],
])('reading as it grows gives the same blocks as reading whole: %s', (_, texts) => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 9 }), (text, step) => {
      let blocks = NO_BLOCKS;
      for (let end = step; end < text.length + step; end += step) blocks = readBlocks(text.slice(0, end), blocks);
      expect([...blocks.tokens]).toEqual([...readBlocks(text).tokens]);
    }),
    { seed: 4, numRuns: 600 },
  );
});

test('settled blocks are not read again', () => {
  const text = 'A paragraph.\n\n'.repeat(50);
  const before = readBlocks(text);
  const after = readBlocks(`${text}More`, before);
  expect(after.tokens.filter((token, index) => token !== before.tokens[index]).length).toBeLessThan(6);
});

test.each([
  ['list', '', '- an item\n'],
  ['numbered list after a paragraph', 'Steps:\n', '1. a step\n   - its detail\n'],
  ['list with one blank line', '- a\n- b\n- c\n\n', '- [ ] a task\n'],
  ['table after a list', `${'- an item\n'.repeat(100)}\n| a | b |\n|-|-|\n`, '| a | row |\n'],
])('of a growing %s, only the end is read again', (_, opening, line) => {
  const text = opening + line.repeat(300);
  let blocks = readBlocks(text.slice(0, -100));
  const lex = vi.spyOn(Lexer.prototype, 'lex');
  onTestFinished(() => lex.mockRestore());
  for (let end = text.length - 99; end <= text.length; end++) blocks = readBlocks(text.slice(0, end), blocks);
  expect(Math.max(...lex.mock.calls.map(([read]) => read.length))).toBeLessThan(200);
  expect([...blocks.tokens]).toEqual([...readBlocks(text).tokens]);
});

test('growing code changes only its last chunk, and loses nothing', () => {
  const code = Array.from({ length: 3000 }, (_, line) => (line % 7 ? `line ${line}` : '')).join('\n');
  const chunks = chunkCode(code);
  expect(chunks.join('')).toBe(code);
  for (let end = 1; end < code.length; end += 97) {
    const settled = chunkCode(code.slice(0, end)).slice(0, -1);
    expect(settled).toEqual(chunks.slice(0, settled.length));
  }
});

test('HTML stays text, remote images are not loaded, and only web and mail links are links', () => {
  const page = html(
    '<script>a()</script>\n\n<img src="http://a.test/1"> ![chart](http://a.test/2) [run](javascript:a()) [open](file:///etc)',
  );
  expect(page).not.toMatch(/<script|<img|href="(javascript|file)/);
  expect(page).toContain('&lt;script&gt;a()');
  expect(page).toContain('chart (not loaded)');
});

test('tables, task lists, strikethrough and entities are drawn', () => {
  const page = html('\uFEFF# Title\r\n\r\n| a |\n|--:|\n| ~~b~~ |\n\n- [x] R&amp;D &copy; `&amp;`');
  expect(page).toContain('<h2>Title</h2>');
  expect(page).toContain('<td style="text-align:right"><del>b</del></td>');
  expect(page).toMatch(/checked.*R&amp;D © <code>&amp;amp;<\/code>/);
});

test('nesting of any depth is shown', () => {
  for (const depth of [200, 1500, 20_000]) expect(html(`${'>'.repeat(depth)} deep`)).toContain('&gt; deep');
});

test('a long list goes on counting, and a long table loses no row', () => {
  expect(html('3. item\n'.repeat(50)).match(/start="\d+"/g)).toEqual(['start="3"', 'start="43"']);
  expect(html(`| a |\n|-|\n${'| b |\n'.repeat(130)}`).match(/<td/g)).toHaveLength(130);
  expect(html('| a |\n|-|')).toContain('<th>a</th>');
});
