import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packSegment, SEGMENT_SIZE, unpackAtom, wipeLines } from '#renderer/replica/store/segments.ts';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom('\n', '\r', '\0', '\ud800', '\ufeff', '"', '会', '🎉'), fc.string()),
});
const atom = fc.option(fc.record({ id: anyText, content: anyText }), { nil: undefined });
const pack = (atoms) => packSegment(atoms.map((each) => (each ? JSON.stringify(each) : '')));

test.each([16, SEGMENT_SIZE])(
  'a segment of %i gives back each atom at its serial, until that line is wiped',
  (size) => {
    const atoms = fc.array(atom, { minLength: 1, maxLength: size, size: 'max' });
    const wipes = fc.array(fc.subarray([...Array(size).keys()]), { maxLength: 3 });
    const property = fc.property(atoms, fc.nat(2 ** 30), wipes, (packed, id, rounds) => {
      const expected = [...packed];
      let segment = pack(packed);
      for (const lines of rounds.map((round) => round.filter((line) => line < packed.length))) {
        for (const line of lines) expected[line] = undefined;
        segment = wipeLines(
          segment,
          lines.map((line) => id * size + line),
          size,
        );
        expect(segment === undefined).toBe(!expected.some(Boolean));
        if (!segment) return;
        expect(segment).toEqual(pack(expected));
      }
      for (const [line, atom] of expected.entries()) {
        const read = () => unpackAtom(segment, id * size + line, size);
        if (atom) expect(read()).toEqual(atom);
        else expect(read).toThrow();
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  },
);
