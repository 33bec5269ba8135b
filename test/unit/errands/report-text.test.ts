import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportText } from '#shared/errands/run-text.ts';

test('a short answer is sent as it is', () => {
  expect(reportText({ answer: ' Two\nlines ' })).toBe(' Two\nlines ');
});

test('denials and the cause of a failure follow the answer', () => {
  const denials = [{ tool: 'Bash', detail: 'rm -r build' }];
  expect(reportText({ answer: 'Half done.', denials, problem: { code: 'agent', error: 'It broke.' } })).toBe(
    'Half done.\n\nDenied on this computer:\n- Bash: rm -r build\n\nIt broke.',
  );
});

test('whatever the sizes, the text fits, is well formed, and keeps its notices', () => {
  const answers = fc
    .tuple(fc.constantFrom('x', '😀', 'a😀'), fc.nat(9000))
    .map(([unit, count]) => `${unit.repeat(count)}END`);
  const denials = fc.array(
    fc.record({ tool: fc.constant('Bash'), detail: fc.string({ maxLength: 900, size: 'max' }) }),
    { maxLength: 40, size: 'max' },
  );
  fc.assert(
    fc.property(answers, denials, fc.nat(9000), (answer, denied, errorLength) => {
      const problem = { code: 'agent', error: `CAUSE${'e'.repeat(errorLength)}` };
      const text = reportText({ answer, denials: denied, problem });
      expect(text.length).toBeLessThanOrEqual(8000);
      expect(text).not.toMatch(/\uFFFD|\p{Surrogate}/u);
      expect(text).toMatch(/END\n\n[\s\S]*CAUSE/);
      expect(text.includes('Denied on this computer')).toBe(denied.length > 0);
      expect(text.endsWith('keeps the whole.)')).toBe(!text.startsWith(answer));
    }),
    { seed: 5 },
  );
});
