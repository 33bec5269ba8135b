import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { dayOf, daysBetween, formatDue } from '#renderer/atoms/model/due.ts';
import { atomIdIn, atomRoute } from '#renderer/atoms/model/route.ts';
import { previewOf, titleOf } from '#renderer/atoms/model/title.ts';
import { readInvite } from '#renderer/atoms/share/invite-link.ts';
import { dueDateOf } from '#shared/worklyn/atom.ts';

const SEEDED = { seed: 1, numRuns: 300 };
const anyText = fc.string({ unit: 'binary' });

describe('titles', () => {
  test.each([
    [{ type: 'task', name: '  Plan ', content: 'Other' }, 'Plan'],
    [{ type: 'note', name: ' ', content: '\uFEFF\r\n---\r\n## **Goal**\r\nShip' }, 'Goal'],
    [{ type: 'message', content: '- [x] `npm test` passes' }, 'npm test passes'],
    [{ type: 'message', content: '-5 degrees, #1 fan' }, '-5 degrees, #1 fan'],
    [{ type: 'crib_note' }, 'Untitled crib note'],
    [{ type: 'secret', content: 'swordfish' }, 'Untitled secret'],
  ])('%j is "%s"', (atom, title) => expect(titleOf(atom)).toBe(title));

  test('a preview is a heading only when there is nothing else', () => {
    expect(['## Goal\r\n\r\nShip **soon**', '# Goal'].map(previewOf)).toEqual(['Ship soon', 'Goal']);
  });

  test('any content gives one short, well-formed line', () => {
    fc.assert(
      fc.property(anyText, fc.nat(100), (text, times) => {
        const title = titleOf({ type: 'note', content: text.repeat(times) });
        expect(title).toMatch(/^[^\r\n]{1,200}$/);
        expect(title.isWellFormed()).toBe(true);
      }),
      SEEDED,
    );
  });
});

describe('due dates', () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each([
    ['Pacific/Kiritimati', 15],
    ['America/Los_Angeles', 14],
  ])('the day in %s is its own', (zone, day) => {
    vi.stubEnv('TZ', zone);
    expect(dayOf(new Date('2027-03-14T12:00:00Z'))).toEqual({ year: 2027, month: 3, day });
    expect(daysBetween({ year: 2027, month: 3, day: 13 }, { year: 2027, month: 3, day: 15 })).toBe(2);
  });

  test('near days have names, across a new year too', () => {
    expect(formatDue({ year: 2026, month: 12, day: 31 }, { year: 2027, month: 1, day: 1 })).toBe('Yesterday');
    expect(formatDue({ year: 2027, month: 1, day: 1 }, { year: 2026, month: 12, day: 31 })).toBe('Tomorrow');
  });

  test('a due date in another form is none', () => {
    expect(dueDateOf({ metadata: { dueDate: 'Friday' } })).toBeUndefined();
  });
});

test('any id comes back from its route', () => {
  fc.assert(
    fc.property(anyText.filter(Boolean), (id) => {
      expect(atomIdIn(new URL(`app://host/#${atomRoute(id)}/members`).hash)).toBe(id);
    }),
    SEEDED,
  );
});

describe('invite links', () => {
  const server = 'https://worklyn.example/api';

  test.each([
    'https://worklyn.example/api/s/Ab_9',
    ' HTTPS://Worklyn.Example/api/s/Ab_9/?from=mail#top\r\n',
    '\uFEFF<https://worklyn.example/api/s/Ab_9>',
    'worklyn.example/api/s/Ab_9',
    'Ab_9',
  ])('%j', (pasted) => expect(readInvite(pasted, server)).toEqual({ ok: true, value: 'Ab_9' }));

  test.each([
    ['https://other.example/s/Ab_9', 'otherServer'],
    ['https://worklyn.example/c/Ab_9', 'notAnInvite'],
    ['https://worklyn.example/s/%E0', 'notAnInvite'],
    ['see you there', 'notAnInvite'],
    ['..', 'notAnInvite'],
  ])('%j is refused', (pasted, code) => expect(readInvite(pasted, server)).toMatchObject({ ok: false, code }));

  test('nothing that is pasted throws', () => {
    fc.assert(
      fc.property(fc.oneof(anyText, fc.webUrl()), (pasted) => 'ok' in readInvite(pasted, server)),
      SEEDED,
    );
  });
});
