import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failedWith, isNamedInBeats, phaseSchema, transition } from '#electron/errands/runs/phase.ts';

const status = fc.constantFrom('done', 'failed', 'stopped', 'interrupted');
const ending = fc.constantFrom({ status: 'stopped' }, failedWith({ code: 'closed', error: 'Quit' }));
const anyChange = fc.oneof(
  fc.record({ type: fc.constantFrom('allow', 'claim', 'start', 'agentGone') }),
  fc.record({ type: fc.constantFrom('claim', 'start') }),
  fc.record({ type: fc.constant('wait'), reason: fc.constantFrom('agents', 'turn', undefined) }),
  fc.record({ type: fc.constant('hold'), reason: fc.constantFrom('resume', 'approval'), expiresAt: fc.nat() }),
  fc.record({ type: fc.constant('outcome'), outcome: fc.record({ status, answer: fc.uuid() }) }),
  fc.oneof(
    fc.record({ type: fc.constant('end'), ending }),
    fc.record({ type: fc.constant('serverClosed'), status }),
    fc.record({ type: fc.constant('reported'), status: fc.option(status, { nil: undefined }) }),
  ),
);

test('no sequence of changes runs an agent twice, or drops an answer', () => {
  const reached = new Set();
  const property = fc.property(fc.array(anyChange, { maxLength: 60, size: 'max' }), (changes) => {
    let run: any = { phase: { name: 'waiting' } };
    let starts = 0;
    let answer;
    for (const change of changes) {
      const before = run.phase;
      // Through JSON, as after a restart.
      run = JSON.parse(JSON.stringify({ ...run, ...transition(phaseSchema.parse(before), change) }));
      reached.add(run.phase.name);
      if (run.phase.name === 'running' && before.name !== 'running') {
        expect([++starts, change.type, before.isClaimed]).toEqual([1, 'start', true]);
      }
      if (change.type === 'outcome' && ['running', 'stopping'].includes(before.name)) answer = change.outcome.answer;
      expect(run.answer).toBe(answer);
      // The server keeps the run open until it has had its last word on the report.
      if (isNamedInBeats(before) && !isNamedInBeats(run.phase)) expect(change.type).toBe('reported');
      if (answer && run.phase.delivery === 'delivered' && before.name === 'reporting') {
        expect(change.status).toBe(before.status);
      }
    }
  });
  fc.assert(property, { seed: 10, numRuns: 3000 });
  expect([...reached].sort()).toEqual(['ended', 'finishing', 'held', 'reporting', 'running', 'stopping', 'waiting']);
});
