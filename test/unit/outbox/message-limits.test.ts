import { expect, test } from 'vitest';
import { checkMessage, type DraftMessage, parseRecipients } from '#shared/outbox/message.ts';
import { draft } from './computer.ts';

test.each<[Partial<DraftMessage>, RegExp]>([
  [{ text: ' \n' }, /Write a message/],
  [{ text: 'x'.repeat(16_001) }, /16,000/],
  [{ subject: 'x'.repeat(201) }, /200/],
  [{ to: Array.from({ length: 51 }, (_, n) => `team${n}@example.com`) }, /50 recipients/],
  [{ to: ['the team'] }, /“the team” is not/],
  [{ to: ['operator://one', 'operator://two'] }, /needs a subject/],
  [{ attachments: Array(11).fill({ name: 'a' }) }, /10 files/],
])('a message past a limit is refused before it is queued (%#)', (fields, error) => {
  expect(checkMessage(draft(fields))).toMatchObject({ ok: false, error: expect.stringMatching(error) });
});

test('recipients are read as people paste them', () => {
  const to = parseRecipients(
    ' "Sales, North" <Sales@Example.com>; mailto:sales@example.com,\r\n+27 (11) 555-0100, Operator://My Helper,',
  );
  expect(to).toEqual(['sales@example.com', '+27 (11) 555-0100', 'operator://My Helper']);
  expect(checkMessage(draft({ to, text: 'x'.repeat(16_000) })).ok).toBe(true);
});
