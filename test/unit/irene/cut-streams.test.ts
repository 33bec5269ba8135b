import { setTimeout as pause, setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createStore } from 'zustand/vanilla';
import type { IreneJournal } from '#electron/irene/journal.ts';
import { createTurns } from '#electron/irene/turns.ts';
import { createIreneClient } from '#shared/irene/client.ts';
import { eventsOfTranscript } from '#shared/irene/translate.ts';
import { EMPTY_VIEW, type IreneView, withEvents } from '#shared/irene/view.ts';
import { ScriptedIrene } from '../../support/scripted-irene.ts';
import { turnEvents } from './arbitraries.ts';

/** Passes on `limit` bytes or events, in pieces of `size` bytes, and then fails or just ends. */
const cuts = fc.record({
  unit: fc.constantFrom('bytes', 'events'),
  limit: fc.nat(600),
  size: fc.integer({ min: 1, max: 80 }),
  fails: fc.boolean(),
});
type Cut = typeof cuts extends fc.Arbitrary<infer Value> ? Value : never;

async function* cutShort(
  body: ReadableStream<Uint8Array>,
  { unit, limit, size, fails }: Cut,
): AsyncIterable<Uint8Array> {
  let left = unit === 'bytes' ? limit : limit % 8;
  for await (const event of body) {
    const passed = unit === 'bytes' ? event.subarray(0, left) : event.subarray(0, left && event.length);
    for (let start = 0; start < passed.length; start += size) yield passed.subarray(start, start + size);
    left -= unit === 'bytes' ? event.length : 1;
    if (left <= 0) break;
  }
  if (fails) throw new Error('reset');
}

test('streams cut at any byte or event end in the transcript, with the message sent once', async () => {
  const property = fc.asyncProperty(
    turnEvents,
    fc.array(cuts, { maxLength: 5 }),
    fc.infiniteStream(fc.boolean()),
    async (events, planned, waits) => {
      const irene = new ScriptedIrene();
      const script = irene.addSession();
      const remaining = [...planned];
      const client = createIreneClient(async (path, init) => {
        await tick();
        const response = await irene.app.request(path, init);
        const cut = ['/stream', '/attach'].includes(path) && remaining.shift();
        return cut && response.body
          ? new Response((ReadableStream as any).from(cutShort(response.body, cut)), response)
          : response;
      });
      let view: IreneView = EMPTY_VIEW;
      const announced: string[] = [];
      const journal: IreneJournal = createStore(() => ({
        turns: [],
        notes: [],
        approvals: [],
        answers: [],
      })) as IreneJournal;
      const emit = (_: string, { json, events }: any): void => {
        view = json ? JSON.parse(json) : withEvents(view, events);
      };
      const turns = createTurns(
        { client: () => client },
        { journal, ipc: { emit }, announce: ({ id }) => announced.push(id) },
        { idleMs: 60_000, longestRetryMs: 0 },
      );

      await turns.send({ agentId: 'agent', sessionId: script.id, text: 'Go' });
      for (const { type, data } of events) {
        await (waits.next().value ? pause(1) : tick());
        script.emit(type, data);
      }
      await vi.waitUntil(() => journal.getState().turns.length === 0, { interval: 2, timeout: 20_000 });

      expect(view.rows).toEqual(withEvents(EMPTY_VIEW, eventsOfTranscript({ messages: script.records })).rows);
      expect(irene.bodiesSentTo('/stream')).toHaveLength(1);
      expect(view.notes.map(({ code }) => code)).not.toContain('unsent');
      expect(announced).toEqual([...new Set(announced)]);
      expect(journal.getState().approvals).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 150 });
});
