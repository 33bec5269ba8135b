import { expect, test } from 'vitest';
import { rowsOf } from '#renderer/errands/page/turn-rows.ts';

const text = (said, author = undefined) => ({ type: 'text', text: said, author });

function shown(steps, answer, status = 'done') {
  const { rows, answer: index } = rowsOf({ run: { prompt: 'Go', startedAt: '', status, answer }, steps } as any);
  return rows.map((row: any, at) => (at === index ? `[${row.text}]` : (row.text ?? row.waiting)));
}

test.each([
  ['among the events', [text('First.\n\nAll done.')], ['[First.\n\nAll done.]']],
  [
    'cut in two by a message',
    [text('All '), { type: 'user', text: 'Hurry' }, text('done.')],
    ['All ', 'Hurry', '[done.]'],
  ],
  ['with no events', [], ['[All done.]']],
  ['after a log that stops early', [text('All done. No, wait.')], ['All done. No, wait.', '[All done.]']],
  ['when only a subagent said it', [text('All done.', 'Helper')], ['All done.', '[All done.]']],
])('the answer is shown once %s', (_, steps, rows) => {
  expect(shown(steps, 'All done.\n').map((row) => row.replace(/\n]$/, ']'))).toEqual(['Go', ...rows]);
});

test('a question that a crash left open is listed as no longer waiting', () => {
  const asked = [{ type: 'approval', id: 'a', tool: 'Bash', offers: ['allow'], waiting: true }];
  expect([shown(asked, undefined, 'running'), shown(asked, undefined, 'failed')]).toEqual([['Go'], ['Go', false]]);
});
