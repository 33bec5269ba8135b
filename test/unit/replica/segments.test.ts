import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packSegment, SEGMENT_SIZE, unpackAtom, wipeLines } from '#renderer/replica/store/segments.ts';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom('\n', '\r', '\0', '\ud800', '\ufeff', '"', '会', '🎉'), fc.string()),
});
const atoms = fc.array(fc.option(fc.record({ id: anyText, content: anyText }), { nil: undefined }), {
  minLength: 1,
  maxLength: SEGMENT_SIZE,
});

test('a segment gives back each atom at its serial, until that line is wiped', () => {
  const wipes = fc.array(fc.subarray([...Array(SEGMENT_SIZE).keys()]), { maxLength: 3 });
  const property = fc.property(atoms, fc.nat(2 ** 30), wipes, (packed, id, rounds) => {
    const expected = [...packed];
    let segment = packSegment(packed);
    for (const lines of rounds.map((round) => round.filter((line) => line < packed.length))) {
      for (const line of lines) expected[line] = undefined;
      segment = wipeLines(
        segment,
        lines.map((line) => id * SEGMENT_SIZE + line),
      );
      expect(segment === undefined).toBe(!expected.some(Boolean));
      if (!segment) return;
      expect(segment).toEqual(packSegment(expected));
    }
    for (const [line, atom] of expected.entries()) {
      const read = () => unpackAtom(segment, id * SEGMENT_SIZE + line);
      if (atom) expect(read()).toEqual(atom);
      else expect(read).toThrow();
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
