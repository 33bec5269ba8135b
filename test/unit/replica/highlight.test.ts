import fc from 'fast-check';
import { expect, test } from 'vitest';
import { highlight, snippetOf } from '#renderer/replica/search/highlight.ts';
import { termsOf } from '#shared/fold.ts';

const marked = ({ text, ranges }) => ranges.map((range) => text.slice(...range));

test.each([
  ['strasse', 'Die Straße', ['Straße']],
  ['istanbul', 'İSTANBUL', ['İSTANBUL']],
  ['οδος', 'ΟΔΌΣ', ['ΟΔΌΣ']],
  ['lodz', 'Łódź', ['Łódź']],
  ['final', 'the ﬁnal cut', ['ﬁnal']],
  ['ガス', 'ｶﾞｽ代', ['ｶﾞｽ']],
  ['회의', '내일회의록'.normalize('NFD'), ['회의'.normalize('NFD')]],
  ['น้ำ', 'ดื่มน้ำเย็น', ['น้ำ']],
  ['api 文档', '更新API文档', ['API文档']],
  ['art', 'Start the art’s part', ['art']],
  ['go', '🎉go', ['go']],
])('%s is marked in %s', (query, text, expected) => {
  expect(marked(highlight(text, termsOf(query)))).toEqual(expected);
});

test('a snippet finds a match far into a text with no spaces', () => {
  const snippet = snippetOf(`${'明天'.repeat(20_000)}会议${'记录'.repeat(500)}`, termsOf('会议'));
  expect(marked(snippet)).toEqual(['会议']);
  expect(snippet.text.length).toBeLessThan(200);
});

test.each([
  ['# Plan\n\n> - [x] **Buy** the `plan_b`\n---\n```sh\nls\n```', 'Plan Buy the plan_b ls'],
  ['See [the *plan*](https://a.example/b) and ![a chart](c.png)', 'See the plan and a chart'],
  ['| Plan | Cost |\r\n|:--|--:|\r\n| ~~A~~ | __9__ |', 'Plan Cost A 9'],
  ['**A *bold* plan**, 明天**会议**, \\*kept\\* and `**code**`', 'A bold plan, 明天会议, *kept* and **code**'],
  ['#plan in C# is 2 * 3 * 4, 2*3*4, 2**3**4, a | b, my_own_name, -5 or C:\\Users', undefined],
])('the snippet of %j has no Markdown marks', (content, plain = content) => {
  const snippet = snippetOf(content, termsOf('plan'));
  expect([snippet.text, marked(snippet)[0].toLowerCase()]).toEqual([plain, 'plan']);
});

test.each([
  ['roadmap', 'See [the plan](https://a.example/roadmap)'],
  ['python', 'Run this:\n```python\nprint(1)\n```'],
])('the snippet for %s keeps the marks that the match would leave with', (query, content) => {
  expect(marked(snippetOf(`${'Some words. '.repeat(50)}\n${content}`, termsOf(query)))).toEqual([query]);
});

test('a snippet from the middle of a long text says that there is more on both sides', () => {
  const blank = '\n'.repeat(10_000);
  expect(snippetOf(`Before${blank}The **plan**${blank}After`, termsOf('plan')).text).toBe('…The plan…');
});

test.each(['char *s, *t, _u; ', '明天的记录，'])('a match is found at either end of 4 MB of %j', (unit) => {
  const filler = unit.repeat(2 ** 22 / Buffer.byteLength(unit));
  expect(marked(snippetOf(`plan ${filler}`, termsOf('plan')))).toEqual(['plan']);
  expect(marked(snippetOf(`${filler} plan`, termsOf('plan')))).toEqual(['plan']);
});

test.each(['*a ', '_a ', '[', '[a](', '> ', ' ', '-', '|', '`a\n'])(
  'a long run of %j does not stall a snippet',
  (mark) => {
    expect(marked(snippetOf(`${mark.repeat(200_000)} plan`, termsOf('plan')))).toEqual(['plan']);
  },
);

test('for any text and query, ranges are in order and inside the text, and no character is cut', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(' ', 'a', 'é', '\u0301', '会', '🎉'), fc.string({ unit: 'binary', maxLength: 2 })),
    maxLength: 300,
    size: 'max',
  });
  const property = fc.property(text, fc.nat(300), (content, from) => {
    const snippet = snippetOf(content, termsOf(content.slice(from, from + 3)));
    const bounds = [0, ...snippet.ranges.flat(), snippet.text.length];
    expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
    expect([snippet.text, ...marked(snippet)].every((part) => part.isWellFormed())).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
