import fc from 'fast-check';
import { expect, test } from 'vitest';
import { atomQuerySchema, listAtoms } from '#electron/local/worklyn/atoms/listing.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { openWorkspace, task } from './workspace.ts';

const ACCOUNTS = ['me', 'other', 'third'];
const SLOTS = [0, 1, 2, 3, 4];
const RANK = [undefined, 'viewer', 'editor', 'owner'];

const stepArbitrary = fc.record({
  kind: fc.constantFrom('edit', 'move', 'lift', 'join', 'leave', 'delete', 'restore', 'viewer', 'editor', 'revoke'),
  account: fc.constantFrom(...ACCOUNTS),
  slot: fc.constantFrom(...SLOTS),
  target: fc.constantFrom(...SLOTS),
});

/** The rules of access, written as plainly as can be and with no thought for speed. */
function modelRole(
  atoms: Map<string, Atom>,
  grants: Map<string, string>,
  account: string,
  id: string,
): string | undefined {
  const isBuried = (at?: string): boolean =>
    !!at && (atoms.get(at)?.deleted === true || isBuried(atoms.get(at)?.parent));
  const rank = (at: string, path: string[]): number => {
    const atom = atoms.get(at);
    if (!atom || path.includes(at)) return 0;
    const above = [atom.parent ?? [], (atom.parents ?? []).filter((container) => !isBuried(container))].flat();
    const owning = atom.ownerId === account ? RANK.indexOf(at === id ? 'owner' : 'editor') : 0;
    return Math.max(
      owning,
      RANK.indexOf(grants.get(`${at} ${account}`)),
      ...above.map((up) => rank(up, [...path, at])),
    );
  };
  return isBuried(id) ? undefined : RANK[rank(id, [])];
}

test('after any history, the listings and a copy kept by the feed alone both match the rules', async () => {
  const { server } = await openWorkspace();
  const { backend } = server;
  let run = 0;
  const property = fc.property(fc.array(stepArbitrary, { minLength: 10, maxLength: 50, size: 'max' }), (steps) => {
    const idOf = (slot: number): string => `${run}-${slot}`;
    const grants = new Map<string, string>();
    const readers = ACCOUNTS.map((account) => ({
      account,
      cursor: server.head(account),
      copy: new Map<string, Atom>(),
    }));
    run++;
    for (const slot of SLOTS) server.write([task(idOf(slot))], slot < 3 ? 'me' : 'other');

    for (const [index, { kind, account, slot, target }] of steps.entries()) {
      const [id, to] = [idOf(slot), idOf(target)];
      if (kind === 'viewer' || kind === 'editor') {
        server.share(id, account, kind);
        grants.set(`${id} ${account}`, kind);
      } else if (kind === 'revoke') {
        server.revoke(id, account);
        grants.delete(`${id} ${account}`);
      } else {
        const edits = {
          edit: task(id, { name: `Edit ${index}` }),
          move: task(id, { parent: to }),
          lift: task(id, {}, { unset: ['parent'] }),
          join: task(id, {}, { join: [to] }),
          leave: task(id, {}, { leave: [to] }),
          delete: task(id, { deleted: true }),
          restore: task(id, { deleted: false }),
        };
        for (const writer of [account, server.atom(id)?.ownerId]) server.write([edits[kind]], writer);
      }

      const atoms = new Map(SLOTS.map((each) => [idOf(each), server.atom(idOf(each)) as Atom]));
      // Readers fall behind by different amounts.
      for (const reader of readers.filter((_, at) => index % (1 + 2 * at) === 0 || index === steps.length - 1)) {
        const page = backend.feed.read(reader.account, reader.cursor, 1000);
        reader.cursor = page.cursor;
        for (const change of page.changes) {
          const { atom } = JSON.parse(change.json);
          if (atom && !atom.deleted) reader.copy.set(change.atom, atom);
          else reader.copy.delete(change.atom);
        }
        for (const [each, atom] of atoms) {
          const role = modelRole(atoms, grants, reader.account, each);
          const listed = JSON.parse(listAtoms(backend, reader.account, atomQuerySchema.parse({ id: each }))).atoms[0];
          const expected = role && { ...atom, role };
          expect([listed, reader.copy.get(each)]).toEqual([expected, expected]);
        }
      }
    }
  });
  backend.database.transaction(() => fc.assert(property, { seed: 7, numRuns: 80 }));
});
