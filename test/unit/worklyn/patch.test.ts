import { get } from 'es-toolkit/compat';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Atom, isAtom } from '#shared/worklyn/atom.ts';
import { applyPatch, type Patch, patchProblem } from '#shared/worklyn/patch.ts';

const [THEN, NOW] = ['2026-01-01T00:00:00.000Z', '2026-01-02T00:00:00.000Z'];
const RUNS = { seed: 11, numRuns: 500 };
const BASE = { opId: 'op', id: 'a', type: 'note' };

const key = fc.constantFrom('a', 'b', 'constructor', 'prototype', 'toString');
const metadataPath = fc.array(key, { minLength: 1, maxLength: 3 }).map((keys) => `metadata.${keys.join('.')}`);
const textPath = fc.constantFrom('name', 'content', 'status', 'refs.a', 'refs.constructor');
const soundEntry = fc.oneof(
  fc.tuple(metadataPath, fc.jsonValue({ maxDepth: 2 })),
  fc.tuple(textPath, fc.string({ minLength: 1 })),
);
const anySegment = fc.oneof(
  key,
  fc.constantFrom('__proto__', 'metadata', 'refs', 'id', 'name', 'created', 'deleted', 'parents', ''),
);
const anyPath = fc.array(anySegment, { minLength: 1, maxLength: 4 }).map((segments) => segments.join('.'));

function patches(entry: fc.Arbitrary<[string, unknown]>): fc.Arbitrary<Patch> {
  const containers = fc.array(fc.constantFrom('x', 'y', 'z'), { maxLength: 3 });
  const set = fc.array(entry, { maxLength: 3 }).map(Object.fromEntries);
  const unset = fc.array(
    entry.map(([path]) => path),
    { maxLength: 2 },
  );
  return fc
    .record({ set, unset, join: containers, leave: containers, quiet: fc.boolean() })
    .map((patch) => ({ ...BASE, ...patch }));
}

const atoms = fc
  .array(patches(soundEntry), { maxLength: 5 })
  .map((history) => history.reduce((atom, patch) => applyPatch(atom, patch, THEN), applyPatch(undefined, BASE, THEN)));

test('a set is read back, an unset is not, and other fields stay', () => {
  const property = fc.property(atoms, soundEntry, (atom, [path, value]) => {
    const written = applyPatch(atom, { ...BASE, set: { [path]: value } }, NOW);
    expect(get(written, path)).toEqual(value);
    const removed = applyPatch(written, { ...BASE, unset: [path] }, NOW);
    const segments = path.split('.');
    const holder = segments.slice(0, -1).reduce((inner: any, segment) => inner[segment], removed);
    expect(Object.keys(holder)).not.toContain(segments.at(-1));
    const rest = (whole: Atom): object => ({ ...whole, updated: undefined, [segments[0] as string]: undefined });
    expect(rest(removed)).toEqual(rest(atom));
  });
  fc.assert(property, RUNS);
});

test('a patch replayed on its own result changes nothing, and only a quiet one keeps updated', () => {
  const property = fc.property(atoms, patches(soundEntry), (atom, patch) => {
    const once = applyPatch(atom, patch, NOW);
    expect(applyPatch(once, patch, NOW)).toEqual(once);
    expect([patchProblem(patch), once.updated]).toEqual([undefined, patch.quiet ? THEN : NOW]);
    const members = [...(atom.parents ?? []), ...(patch.join ?? [])].filter((id) => !patch.leave?.includes(id));
    expect(once.parents ?? []).toEqual([...new Set(members)]);
  });
  fc.assert(property, RUNS);
});

test('no patch reaches its input, a prototype or the identity, and an allowed one gives a sound atom', () => {
  const inherited = Object.getOwnPropertyDescriptors(Object.prototype);
  const property = fc.property(atoms, patches(fc.tuple(anyPath, fc.jsonValue({ maxDepth: 1 }))), (atom, patch) => {
    const before = JSON.stringify(atom);
    const next = applyPatch(atom, patch, NOW);
    expect(JSON.stringify(atom)).toBe(before);
    expect([next.id, next.type]).toEqual(['a', 'note']);
    expect([next, next.metadata ?? {}].every((holder) => Object.getPrototypeOf(holder) === Object.prototype)).toBe(
      true,
    );
    expect(patchProblem(patch) !== undefined || isAtom(next)).toBe(true);
  });
  fc.assert(property, RUNS);
  expect(Object.getOwnPropertyDescriptors(Object.prototype)).toEqual(inherited);
});
