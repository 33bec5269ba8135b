import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Catalog } from '#renderer/replica/store/catalog.ts';
import { Link } from '#renderer/replica/store/links.ts';
import { hashText } from '#shared/hash-text.ts';

const TIME = '2024-01-01T00:00:00.000Z';
const id = fc.constantFrom(...'abcdefgh');
const atom = fc.record(
  { id, name: fc.string({ unit: fc.constantFrom('a', 'É', '\n', '7') }), parent: id, parents: fc.array(id) },
  { requiredKeys: ['id'] },
);

test('any rows of a catalog, cut into blocks and loaded again, keep their names and links', () => {
  const property = fc.property(
    fc.array(fc.tuple(atom, fc.boolean()), { maxLength: 150, size: 'max' }),
    fc.nat(150),
    (entries, cut) => {
      const whole = new Catalog(7);
      for (const [serial, [fields]] of entries.entries()) {
        whole.add({ type: 'note', created: TIME, updated: TIME, ...fields }, whole.keyOf(fields.id), serial, 0);
      }
      const kept = whole.where((row) => entries[row][1]);
      const loaded = new Catalog(7, whole.words, [whole.slice(kept.slice(0, cut)), whole.slice(kept.slice(cut))]);
      expect(loaded.names).toEqual(kept.map((row) => whole.names[row]));
      for (const target of 'abcdefgh') {
        const serials = (kind) =>
          loaded
            .linked(loaded.keyOf(target), kind)
            .map((row) => loaded.rows.serial[row])
            .reverse();
        const expected = (fits) => kept.filter((row) => fits(entries[row][0]));
        expect(serials(Link.self)).toEqual(expected((each) => each.id === target));
        expect(serials(Link.child)).toEqual(expected(({ parent }) => parent === target));
        expect(serials(Link.member)).toEqual(expected(({ parents }) => parents?.includes(target)));
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a million ids that differ only in a counter get a million keys', () => {
  const keys = Float64Array.from({ length: 1_000_000 }, (_, count) => hashText(`task-${count}`, 1)).sort();
  expect(keys.filter((key, at) => key === keys[at - 1] || !Number.isSafeInteger(key))).toHaveLength(0);
});
