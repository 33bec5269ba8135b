import fc from 'fast-check';
import { expect, test } from '../support/replica-lab/fixture.ts';

const TIME = '2024-01-01T00:00:00.000Z';
const id = fc.nat(25).map(String);
const atom = fc
  .record({ id, name: fc.string() })
  .map((fields) => ({ ...fields, type: 'note', created: TIME, updated: TIME }));
const step = fc.oneof(
  fc.tuple(fc.constant('put'), fc.array(atom, { maxLength: 40, size: 'max' })),
  fc.tuple(fc.constant('remove'), id),
  fc.tuple(fc.constantFrom('commit', 'checkpoint', 'compact', 'kill')),
);

test('the packed store acts as a map that a kill takes back to its last commit', async ({ lab }) => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30, size: 'max' }), async (steps) => {
    const states = await lab.page.evaluate(
      async (given) => (await globalThis.lab.storeSteps()).takeSteps(given),
      steps,
    );
    let [held, committed] = [new Map(), new Map()];
    for (const [at, [action, input]] of steps.entries()) {
      if (action === 'put') for (const each of input) held.set(each.id, each);
      else if (action === 'remove') held.delete(input);
      else if (action === 'kill') held = new Map(committed);
      else committed = new Map(held);
      const { atoms, idsOnDisk } = states[at];
      expect(atoms).toHaveLength(held.size);
      expect(new Map(atoms.map((each) => [each.id, each]))).toEqual(held);
      expect(new Set(idsOnDisk)).toEqual(new Set(committed.keys()));
      if (action === 'compact') expect(idsOnDisk.length - held.size).toBeLessThan(Math.max(1, held.size));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
