import { range } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyChanges, changesBetween, movePosition } from '#shared/text/changes.ts';
import { mergeTexts } from '#shared/text/merge.ts';
import { settleClashes } from '#shared/text/settle.ts';

test.each([
  ['paragraphs', 'One.\n\nTwo.', 'One!\n\nTwo.', 'One.\n\nTwo, too.', 'One!\n\nTwo, too.'],
  ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
  ['neighbouring words', 'the red car', 'the blue car', 'the red van', 'the blue van'],
  ['Chinese', '我们明天开会', '你们明天开会', '我们后天开会了', '你们后天开会了'],
  ['Japanese', 'あしたサーバーをみる', 'きょうサーバーをみる', 'あしたサーバーをなおす', 'きょうサーバーをなおす'],
  ['emoji', '😀 and 👍🏽', '😁 and 👍🏽', '😀 and 👍🏿', '😁 and 👍🏿'],
  ['the same change', 'a b c', 'a X c d', 'a X c', 'a X c d'],
  ['lines added at one point', '- a\n', '- a\n- mine\n', '- a\n- theirs\n', '- a\n- theirs\n- mine\n'],
  ['words added at one point', 'List:\n', 'List:\nfoo', 'List:\nbar', 'List:\nbar foo'],
  ['typing on in a word', 'x hel', 'x hello', 'x hel wor', 'x hello wor'],
  ['deletions that overlap', 'a b c d e', 'a d e', 'a b e', 'a e'],
  ['an insertion beside a deletion', 'z a', 'z w a', 'z', 'z w '],
  ['CRLF', 'a\r\nb\r\n', 'A\r\nb\r\n', 'a\r\nb\r\nc\r\n', 'A\r\nb\r\nc\r\n'],
])('%s merge with no clash', (_name, base, mine, theirs, text) => {
  expect(mergeTexts(base, mine, theirs)).toEqual({ text, clashes: [] });
});

test('a clash holds only the words that both changed, and can be settled each way', () => {
  const { text, clashes } = mergeTexts('Ship in May. Tell Al.', 'Ship in June. Tell Al.', 'Ship in July. Tell Bo.');
  expect(text).toBe('Ship in June. Tell Bo.');
  expect(clashes).toEqual([{ before: 'Ship in ', kept: 'June', other: 'July', after: '. Tell Bo.' }]);
  expect(settleClashes(text, clashes, ['kept'], '\n')).toBe(text);
  expect(settleClashes(`Hi. ${text}`, clashes, ['other'], '\n')).toBe('Hi. Ship in July. Tell Bo.');
  expect(settleClashes(text, clashes, ['both'], '\n')).toBe('Ship in June July. Tell Bo.');
  expect(settleClashes('Rewritten.', clashes, ['other'], '\n')).toBe('Rewritten.\nJuly');
});

test('an edit inside a passage that the other side deleted is a clash, whichever side it is', () => {
  const [base, edited, deleted] = ['Keep. Drop all this. End.', 'Keep. Drop nearly all this. End.', 'Keep. End.'];
  expect(mergeTexts(base, edited, deleted)).toMatchObject({ text: edited, clashes: [{ other: '' }] });
  const { text, clashes } = mergeTexts(base, deleted, edited);
  expect(text).toBe(deleted);
  expect(settleClashes(text, clashes, ['other'], '\n')).toBe(edited);
});

test('a caret stays with its words', () => {
  const changes = changesBetween('one two three', 'zero one two more three');
  expect([0, 2, 7, 13].map((position) => movePosition(position, changes))).toEqual([0, 7, 12, 23]);
});

test('the changes between any two texts turn one into the other, and never split a character', () => {
  const unit = fc.constantFrom('a', 'b', 'é', 'e\u0301', ' ', ' ', '\n', '\r\n', '.', '会', 'ー', '😀', '😁', '𝒶');
  const text = fc.string({ unit, maxLength: 30, size: 'max' });
  const property = fc.property(text, text, text, (base, mine, theirs) => {
    expect(applyChanges(base, changesBetween(base, mine))).toBe(mine);
    const merged = mergeTexts(base, mine, theirs);
    expect(() => encodeURI(merged.text + merged.clashes.flatMap(Object.values).join())).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

// A comparison of every word with every other would take hours on these.
test.each([
  [
    'prose of few words',
    (n: number) => `${['the', 'cat', 'sat', 'on', 'a', 'mat', 'and'][(n * n) % 7]} ${n % 40 ? '' : `${n}.\n\n`}`,
  ],
  ['one line', (n: number) => `w${n % 50_000} `],
  [
    'Chinese',
    (n: number) => `${String.fromCharCode(0x4e00 + ((n * n) % 997), 0x4e00 + (n % 991))}${n % 9 ? '的的' : '。'}`,
  ],
])('a megabyte of %s merges', (_name, piece) => {
  const pieces = range(250_000).map(piece);
  const marked = (marks: Record<number, string>) => pieces.map((text, n) => (marks[n] ?? '') + text).join('');
  const [mine, theirs] = [
    { 5: 'A ', 249000: 'B ' },
    { 900: 'C ', 120000: 'D ' },
  ];
  const merged = mergeTexts(marked({}), marked(mine), marked(theirs));
  expect(merged.clashes.length).toBe(0);
  expect(merged.text === marked({ ...mine, ...theirs })).toBe(true);
});

test('a megabyte of one repeated word keeps both edits', () => {
  const base = 'a '.repeat(500_000);
  const { text, clashes } = mergeTexts(base, `X ${base}Y`, `${base.slice(0, 5000)}Z ${base.slice(5000)}`);
  expect((text + clashes.map(({ other }) => other).join()).match(/[XYZ]/g)?.sort()).toEqual(['X', 'Y', 'Z']);
});
