import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runsOf } from '#renderer/conversation/diff-runs.ts';
import { type ConversationEvent, conversationEventSchema } from '#shared/conversation/events.ts';
import { markdownOf } from '#shared/conversation/export.ts';
import { reduce, waitingIn } from '#shared/conversation/reducer.ts';

const diffs = [{ path: 'a.txt', oldText: 'a\n', newText: 'b\n' }];
const TURN: ConversationEvent[] = [
  { type: 'user', text: 'Go', attachments: [{ name: 'shot.png' }] },
  { type: 'plan', entries: [{ content: 'Edit', status: 'pending' }] },
  { type: 'reasoning', text: 'Hm' },
  { type: 'text', text: 'On ' },
  { type: 'text', text: 'it' },
  { type: 'toolCall', id: 'a', name: 'Edit', input: {} },
  { type: 'toolCall', id: 'b', name: 'Fetch', input: { url: 'example.test' } },
  { type: 'toolUpdate', id: 'a', input: { path: 'a.txt' } },
  { type: 'approval', id: 'b', tool: '', offers: ['allow', 'deny'], waiting: true },
  { type: 'decision', id: 'b', decision: 'deny', remark: 'No' },
  { type: 'denial', tool: 'Fetch', detail: 'example.test', callId: 'b' },
  { type: 'denial', tool: 'Bash', detail: 'rm x' },
  { type: 'toolResult', id: 'a', output: 'Edited', failed: false, diffs },
  { type: 'plan', entries: [{ content: 'Edit', status: 'completed' }] },
  { type: 'output', text: 'one\n' },
  { type: 'output', text: 'two\n' },
  { type: 'notice', level: 'warning', text: 'Slow' },
  { type: 'end', reason: 'completed', inputTokens: 3, outputTokens: 4, costUsd: 0.25, durationMs: 61_000 },
];

test('updates, results, denials and decisions join the row that they are about', () => {
  expect(reduce([], TURN)).toMatchObject([
    { type: 'user' },
    { type: 'plan', entries: [{ status: 'completed' }] },
    { type: 'reasoning' },
    { type: 'text', text: 'On it' },
    { type: 'toolCall', name: 'Edit', input: { path: 'a.txt' }, result: { output: 'Edited' }, diffs },
    { type: 'toolCall', name: 'Fetch', denied: true },
    { type: 'approval', tool: 'Fetch', input: { url: 'example.test' }, waiting: false, decision: 'deny', remark: 'No' },
    { type: 'denial', tool: 'Bash' },
    { type: 'output', text: 'one\ntwo\n' },
    { type: 'notice' },
    { type: 'end' },
  ]);
});

test('a later turn that uses the same ids leaves the earlier one as it was', () => {
  const first = reduce([], TURN);
  const both = reduce(first, TURN);
  expect(both).toEqual([...first, ...first]);
  expect(first.every((row, index) => row === both[index])).toBe(true);
});

test('events give the same rows however they are batched or stored, and nothing waits after an end', () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.constantFrom(...TURN))), (batches) => {
      const stored = batches.flat().map((event) => conversationEventSchema.parse(JSON.parse(JSON.stringify(event))));
      const rows = batches.reduce(reduce, []);
      expect(rows).toEqual(reduce([], stored));
      expect(waitingIn(reduce(rows, [{ type: 'end', reason: 'cancelled' }]))).toEqual([]);
    }),
    { seed: 4, numRuns: 300 },
  );
});

test('an export has the plan, the denials and what the turn took', () => {
  const text = markdownOf('Title', reduce([], TURN));
  expect(text).toMatch(/Attached: shot\.png.*- \[x\] Edit.*Fetch\*\* \(Denied\).*Bash\*\* \(Denied\)/s);
  expect(text).toContain('1 min 1 s · Tokens: 3 in, 4 out · $0.25');
});

test('a diff has the changed lines in their context, and a new or rewritten file has all of its lines', () => {
  const lines = (count: number, word: string) => Array.from({ length: count }, (_, at) => `${word}${at}\r\n`).join('');
  const oldText = lines(20, 'a');
  expect(runsOf({ path: '', oldText, newText: `${oldText.replace('a0', 'b')}end` })).toEqual([
    { sign: '-', lines: ['- a0'] },
    { sign: '+', lines: ['+ b'] },
    { sign: ' ', lines: ['  a1', '  a2', '  a3'] },
    { sign: 'gap', lines: [] },
    { sign: ' ', lines: ['  a17', '  a18', '  a19'] },
    { sign: '+', lines: ['+ end'] },
  ]);
  const sizes = (before: string | null) =>
    runsOf({ path: '', oldText: before, newText: lines(5000, 'b') }).map((run) => `${run.sign}${run.lines.length}`);
  expect(sizes(null)).toEqual(['+5000']);
  expect(sizes(lines(4000, 'a'))).toEqual(['-4000', '+5000']);
});
