import { setImmediate } from 'node:timers/promises';
import { countBy, range } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Transport } from '#shared/http/transport.ts';
import { writesOf } from '#shared/outbox/text-writes.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import { startWorklynServer } from '../../support/worklyn-server.ts';
import { type Computer, change, create, openComputer, ownAtoms, patchesOf, until, write } from './computer.ts';

type Server = Awaited<ReturnType<typeof startWorklynServer>>;

/** A computer with the note open, whose pushes can be held on the way so that they cross the other's. */
interface Typist {
  computer: Computer;
  text: string;
  gate?: PromiseWithResolvers<void>;
  isAtGate: boolean;
  losesAnswer: boolean;
}

const wordsOf = (text = '') => text.split(/\s+/).filter(Boolean);

function openTypist(transport: Transport, text: string): Typist {
  // A killed app hangs up, but the server finishes what it has been sent.
  const computer = openComputer((path, init) => transport(path, { ...init, signal: undefined }), [5, 3_600_000]);
  const typist: Typist = { computer, text, isAtGate: false, losesAnswer: false };
  computer.isOnline = true;
  computer.intercept = async (path, init, forward) => {
    if (patchesOf(path, init).length === 0) return forward(path, init);
    typist.isAtGate = true;
    await typist.gate?.promise;
    typist.isAtGate = false;
    const response = await forward(path, init);
    if (!typist.losesAnswer) return response;
    typist.losesAnswer = false;
    throw new Error('connection reset');
  };
  return typist;
}

/** What the replica and the editor do when the feed arrives. */
function takeIn(typist: Typist, server: Server): void {
  const { outbox, overlay } = typist.computer;
  outbox.release([...overlay.values()].filter(({ applied }) => applied).map(({ key }) => key));
  const shown = [...overlay.values()]
    .filter(({ patch }) => patch.id === 'a')
    .sort((one, other) => one.seq - other.seq)
    .reduce((atom, { patch }) => applyPatch(atom, patch, atom.updated), server.atom('a') as Atom);
  if (outbox.holdsOwnEdits('a', 'content', writesOf(shown, 'content'))) typist.text = shown.content ?? '';
}

function type(typist: Typist, text: string): void {
  typist.computer.queue(change('a', { content: text }, { content: typist.text }));
  typist.text = text;
}

const hasWork = ({ computer }: Typist) => computer.isOnline && computer.unsent().length > 0;
const rest = (typist: Typist) => until(() => expect(!hasWork(typist) || (typist.gate && typist.isAtGate)).toBeTruthy());

function letGo(typist: Typist): void {
  typist.gate?.resolve();
  typist.gate = undefined;
}

const stepArbitrary = fc.record({
  who: fc.constantFrom(0, 1),
  place: fc.nat(1000),
  action: fc.constantFrom(
    ...(['insert', 'insert', 'insert', 'append', 'replace', 'delete', 'takeIn', 'takeIn'] as const),
    ...(['hold', 'hold', 'letGo', 'loseAnswer', 'toggleNetwork', 'kill'] as const),
  ),
});

test('two typists end with one text: each word that nobody deleted is there once, or in a clash', async () => {
  const met = { crossings: 0, clashes: 0 };
  const steps = fc.array(stepArbitrary, { minLength: 20, maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(steps, async (script) => {
    const server = await startWorklynServer();
    const { transport } = server.account;
    const start = range(6).map((n) => `old${n}${n % 3 === 2 ? '\n\n' : ' '}`);
    const living = new Set(wordsOf(start.join('')));
    await write(transport, create('a', { content: start.join('') }));
    let writes = 0;
    const counting: Transport = (path, init = {}) => {
      for (const { id, set } of patchesOf(path, init)) {
        writes++;
        const [sent, held] = [set?.['metadata.textWrites1.content'], writesOf(server.atom('a'), 'content')];
        if (id === 'a' && Object.entries(held).some(([writer, last]) => (sent?.[writer] ?? 0) < last)) met.crossings++;
      }
      return transport(path, init);
    };
    const typists = range(2).map(() => openTypist(counting, start.join('')));
    try {
      for (const [index, { who, place, action }] of script.entries()) {
        const typist = typists[who] as Typist;
        const { computer } = typist;
        const pieces = typist.text.match(/\S+\s*/g) ?? [];
        const at = action === 'append' ? pieces.length : place % Math.max(1, pieces.length);
        if (['insert', 'append', 'replace', 'delete'].includes(action)) {
          const added = action === 'delete' ? [] : [`new${index}`];
          const removes = ['replace', 'delete'].includes(action) && pieces.length > 2;
          const removed = pieces.splice(at, Number(removes), ...added.map((word) => `${word} `));
          for (const word of added) living.add(word);
          for (const piece of removed) living.delete(piece.trim());
          type(typist, pieces.map((piece) => (/\s$/.test(piece) ? piece : `${piece} `)).join(''));
        }
        if (action === 'takeIn' && computer.isOnline) takeIn(typist, server);
        if (action === 'hold') typist.gate ??= Promise.withResolvers();
        if (action === 'letGo' || action === 'kill') letGo(typist);
        if (action === 'loseAnswer') typist.losesAnswer = true;
        if (action === 'toggleNetwork') computer.isOnline = !computer.isOnline;
        if (action === 'kill') await computer.restart();
        await setImmediate();
        await rest(typist);
      }
      for (const typist of typists) {
        letGo(typist);
        typist.computer.isOnline = true;
      }
      await until(() => {
        for (const typist of typists) takeIn(typist, server);
        expect(typists.some(hasWork)).toBe(false);
        expect(typists.map(({ text }) => text)).toEqual(typists.map(() => server.atom('a').content));
      });

      const { a, ...notes } = await ownAtoms(transport);
      const inText = countBy(wordsOf(a?.content), String);
      const inClashes = countBy(
        Object.values(notes).flatMap(({ content }) => wordsOf(content)),
        String,
      );
      for (const word of living) {
        expect(
          (inText[word] ?? 0) + (inClashes[word] ?? 0),
          `${word} in ${JSON.stringify([a?.content, inClashes])}`,
        ).toBe(1);
      }
      met.clashes += Object.keys(notes).length;

      // Not even a fresh start, with a fresh look at the text, finds anything left to write.
      const written = writes;
      for (const typist of typists) {
        await typist.computer.restart();
        expect(typist.computer.outbox.holdsOwnEdits('a', 'content', writesOf(a as Atom, 'content'))).toBe(true);
        await typist.computer.drain();
      }
      expect(writes).toBe(written);
    } finally {
      for (const typist of typists) {
        letGo(typist);
        await typist.computer.close();
      }
      await server.close();
    }
  });
  await fc.assert(property, { seed: 9, numRuns: 30, endOnFailure: true });
  expect(met.crossings).toBeGreaterThan(10);
  expect(met.clashes).toBeGreaterThan(3);
}, 300_000);
