import { range } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createPuller } from '#renderer/replica/sync/pull-ahead.ts';

/** A feed of these cursors, of which only `visible` exist at first. Each request lets more be written. */
function feedOf(cursors, pageSize, visible, growth) {
  const asked = [];
  const transport = async (path) => {
    const since = Number(new URL(path, 'http://feed').searchParams.get('since'));
    const written = cursors.slice(0, visible + growth * asked.push(since));
    const head = written.at(-1);
    if (since > head) return Response.json({ changes: [], cursor: head, more: false, reload: true });
    const page = written.filter((cursor) => cursor > since).slice(0, pageSize);
    const cursor = page.at(-1) ?? since;
    return Response.json({ changes: page.map((at) => ({ cursor: at, gone: 'x' })), cursor, more: cursor < head });
  };
  return { transport, asked };
}

async function readAll(transport) {
  const pullFrom = createPuller(transport, new AbortController().signal);
  const read = [];
  for (let page = { cursor: 0, more: true }; page.more; ) {
    page = (await pullFrom(page.cursor)).value;
    expect(page.reload).toBe(false);
    read.push(...page.changes.map(({ cursor }) => cursor));
  }
  return read;
}

test('pages come whole and in order, whatever the steps between cursors and while the feed grows', async () => {
  const steps = fc.array(fc.constantFrom(1, 1, 1, 1, 1, 2, 7), { minLength: 1, maxLength: 80, size: 'max' });
  await fc.assert(
    fc.asyncProperty(
      steps,
      fc.integer({ min: 1, max: 5 }),
      fc.integer({ min: 1, max: 80 }),
      fc.nat(4),
      async (gaps, ...shape) => {
        const cursors = gaps.map((_, index) => gaps.slice(0, index + 1).reduce((sum, gap) => sum + gap));
        const read = await readAll(feedOf(cursors, ...shape).transport);
        expect(read).toEqual(cursors.slice(0, Math.max(read.length, shape[1])));
      },
    ),
    { seed: 3, numRuns: 300 },
  );
});

test('an even feed is asked for each page once, and for three past its end', async () => {
  const { transport, asked } = feedOf(range(1, 101), 10, 100, 0);
  expect(await readAll(transport)).toHaveLength(100);
  expect(asked).toEqual(range(0, 130, 10));
});
