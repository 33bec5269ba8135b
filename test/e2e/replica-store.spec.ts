import { range } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from '../support/replica-lab/fixture.ts';

const TIME = '2024-01-01T00:00:00.000Z';
const IDS = range(26).map(String);
const id = fc.constantFrom(...IDS);
const atom = fc
  .record({ id, name: fc.string(), parent: id })
  .map((fields) => ({ ...fields, type: 'note', created: TIME, updated: TIME }));
const step = fc.oneof(
  fc.tuple(fc.constant('put'), fc.array(atom, { maxLength: 40, size: 'max' })),
  fc.tuple(fc.constant('remove'), id),
  fc.tuple(fc.constantFrom('doubtAll', 'keepBaseline', 'clearBaseline')),
  fc.tuple(fc.constantFrom('commit', 'checkpoint', 'compact', 'kill', 'killInCheckpoint')),
);

/** The same steps on plain maps. */
function createModel() {
  let now = { atoms: new Map(), baseline: new Map(), doubted: new Set() };
  let saved = structuredClone(now);
  function take(action, input) {
    if (action === 'put') {
      for (const each of input) now.atoms.set(each.id, each) && now.doubted.delete(each.id);
    } else if (action === 'remove') now.atoms.delete(input) && now.doubted.delete(input);
    else if (action === 'doubtAll') now.doubted = new Set(now.atoms.keys());
    else if (action === 'keepBaseline') now.baseline = new Map([...now.atoms, ...now.baseline]);
    else if (action === 'clearBaseline') now.baseline.clear();
    else if (action.startsWith('kill')) now = structuredClone(saved);
    else saved = structuredClone(now);
    return { ...now, saved };
  }
  return take;
}

function idsBelow(atoms, root) {
  const below = new Set(atoms.values().flatMap(({ id, parent }) => (parent === root ? [id] : [])));
  for (const above of below) for (const { id, parent } of atoms.values()) if (parent === above) below.add(id);
  return IDS.filter((id) => below.has(id));
}

test('the store acts as a map that a kill takes back to its last commit', async ({ lab }) => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 40, size: 'max' }), async (steps) => {
    const states = await lab.page.evaluate(async (given) => (await globalThis.lab.storeSteps()).takeSteps(given), {
      steps,
      ids: IDS,
    });
    const take = createModel();
    for (const [at, [action, input]] of steps.entries()) {
      const { atoms, baseline, doubted, saved } = take(action, input);
      const { idsOnDisk, ...told } = states[at];
      expect(told).toEqual({
        atoms: Object.fromEntries(atoms),
        listed: Object.fromEntries(atoms),
        baseline: Object.fromEntries(baseline),
        count: atoms.size,
        doubted: IDS.filter((id) => doubted.has(id)),
        belowFirst: idsBelow(atoms, IDS[0]),
      });
      expect(new Set(idsOnDisk)).toEqual(new Set([...saved.atoms.keys(), ...saved.baseline.keys()]));
      if (action === 'compact' && baseline.size === 0)
        expect(idsOnDisk.length - atoms.size).toBeLessThan(Math.max(1, atoms.size));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
