import { join } from 'node:path';
import { noop } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEPT, openJournal } from '#electron/errands/runs/journal.ts';
import { JOURNAL_MIGRATIONS } from '#electron/errands/runs/journal-format.ts';
import { describeRun, type StoredRun } from '#electron/errands/runs/stored-run.ts';
import { openDatabase } from '#electron/storage/database.ts';
import { reduce } from '#shared/conversation/reducer.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

function scratchJournal(folder = scratchFolder()) {
  return openJournal(folder, { info: noop, warn: noop, error: noop });
}

function run(id: string, more: Partial<StoredRun> = {}): StoredRun {
  return {
    id,
    workspaceId: 'main',
    title: id,
    prompt: id,
    place: 'here',
    agent: 'claude',
    phase: { name: 'ended', status: 'done' },
    startedAt: '',
    seen: false,
    ...more,
  };
}

test('the history forgets its oldest runs, but none that is open or holds an unseen, undelivered answer', () => {
  const journal = scratchJournal();
  journal.add(run('forgotten'));
  journal.add(run('owed', { phase: { name: 'reporting', status: 'done', didRun: true } }));
  for (const id of ['forgotten', 'owed']) journal.events.append(id, { type: 'text', text: 'Said' });
  journal.events.flush();
  journal.add(run('undelivered', { phase: { name: 'ended', status: 'done', delivery: 'undelivered' } }));
  for (let count = 0; count < KEPT.runs; count++) journal.add(run(`run-${count}`));
  expect(
    journal
      .list()
      .slice(KEPT.runs - 1)
      .map(({ id }) => id),
  ).toEqual(['run-0', 'undelivered', 'owed']);
  expect(['forgotten', 'owed'].map((id) => journal.events.read(id, 0).events.length)).toEqual([0, 1]);
});

test('an answer that cannot be written is still there to be sent', () => {
  const journal = scratchJournal();
  journal.add(run('a', { phase: { name: 'running' } }));
  journal.close();
  expect(journal.advance('a', { type: 'outcome', outcome: { status: 'done', answer: 'Kept' } })).toMatchObject({
    code: 'disk',
  });
  expect(journal.openRuns()).toMatchObject([{ answer: 'Kept' }]);
});

test('events are kept whole, and a reader that comes back gets only what is new', () => {
  const journal = scratchJournal();
  const text = fc.nat(50_000).map((length) => 'x'.repeat(length));
  const id = fc.constantFrom('a', 'b');
  const event = fc.oneof(
    fc.record({ type: fc.constantFrom('text', 'reasoning'), text }),
    fc.record({ type: fc.constant('toolCall'), id, name: text, input: fc.record({ command: text }) }),
    fc.record({ type: fc.constant('toolResult'), id, output: text, failed: fc.boolean() }),
  );
  fc.assert(
    fc.property(fc.uuid(), fc.array(fc.array(event, { maxLength: 8 })), (runId, batches) => {
      let [rows, after] = [[], 0];
      for (const batch of batches) {
        for (const each of batch) journal.events.append(runId, each);
        journal.events.append('another', { type: 'text', text: 'Apart' });
        const { events, position } = journal.events.read(runId, after);
        [rows, after] = [reduce(rows, events), position];
      }
      expect(rows).toEqual(reduce([], batches.flat()));
    }),
    { seed: 6, numRuns: 30 },
  );
});

test('a journal of the first format keeps every run in its phase, and its steps as events', () => {
  const folder = scratchFolder();
  const old = openDatabase(join(folder, 'errands.db'), JOURNAL_MIGRATIONS.slice(0, 1));
  const shown = {
    waiting: { status: 'waiting', waitingFor: 'server' },
    held: { status: 'waiting', waitingFor: 'approval', expiresAt: 5 },
    running: { status: 'running', closedAs: 'interrupted' },
    owed: { status: 'done', delivery: 'pending', answer: 'Owed', denials: [{ tool: 'Bash', detail: 'ls' }] },
    refused: { status: 'failed', delivery: 'pending', problem: { code: 'forbidden', error: 'No' } },
    kept: { status: 'done', delivery: 'undelivered', closedAs: 'stopped', answer: 'Kept' },
    cloud: { status: 'running', place: 'cloud' },
    answered: { status: 'done', place: 'computer', answer: 'Far' },
  };
  const flags = { waiting: { claimed: true, approved: true }, running: { started: true }, owed: { started: true } };
  for (const [id, facts] of Object.entries(shown)) {
    const record = JSON.stringify({ ...run(id), phase: undefined, ...facts, ...flags[id] });
    old.run('INSERT INTO runs VALUES (NULL, ?, 1, 1, ?, ?)', id, record, record);
  }
  const steps = [
    { number: 0, kind: 'text', text: 'Looking' },
    { number: 1, kind: 'tool', tool: 'Bash', callId: 'a', text: 'ls', result: { output: 'No', isError: true } },
    { number: 2, kind: 'denial', tool: 'Bash', text: 'ls' },
  ];
  old.run('INSERT INTO activities VALUES (?, ?)', 'owed', JSON.stringify({ steps, nextLine: 7 }));
  old.close();

  const journal = scratchJournal(folder);
  for (const [id, facts] of Object.entries(shown)) expect(describeRun(journal.get(id))).toMatchObject(facts);
  expect(['waiting', 'owed', 'refused'].map((id) => journal.get(id).phase)).toMatchObject([
    { isClaimed: true, isAllowed: true },
    { didRun: true },
    { didRun: false },
  ]);
  expect(journal.events.nextLineOf('owed')).toBe(7);
  expect(reduce([], journal.events.read('owed', 0).events)).toMatchObject([
    { type: 'text', text: 'Looking' },
    { name: 'Bash', title: 'ls', result: { output: 'No', failed: true } },
    { type: 'denial', tool: 'Bash', detail: 'ls' },
  ]);
});
