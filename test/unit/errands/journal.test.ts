import { noop } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ACTIVITY_LIMITS, createRecorders } from '#electron/errands/runs/activity.ts';
import { KEPT, openJournal } from '#electron/errands/runs/journal.ts';
import type { StoredRun } from '#electron/errands/runs/stored-run.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

function scratchJournal() {
  return openJournal(scratchFolder(), { info: noop, warn: noop, error: noop });
}

function run(id: string, more: Partial<StoredRun> = {}): StoredRun {
  return {
    id,
    workspaceId: 'main',
    title: id,
    prompt: id,
    place: 'here',
    agent: 'claude',
    status: 'done',
    startedAt: '',
    seen: false,
    ...more,
  };
}

test('the history forgets its oldest runs, but none that is open or holds an unseen, undelivered answer', () => {
  const journal = scratchJournal();
  journal.add(run('forgotten'));
  journal.add(run('owed', { delivery: 'pending' }));
  journal.add(run('undelivered', { delivery: 'undelivered' }));
  for (let count = 0; count < KEPT.runs; count++) journal.add(run(`run-${count}`));
  expect(
    journal
      .list()
      .slice(KEPT.runs - 1)
      .map(({ id }) => id),
  ).toEqual(['run-0', 'undelivered', 'owed']);
  for (let count = 0; count <= KEPT.activities; count++)
    journal.saveActivity(`run-${count}`, { steps: [], nextLine: 1 });
  expect(['run-0', 'run-1'].map((id) => journal.activityOf(id).nextLine)).toEqual([0, 1]);
});

test('an answer that cannot be written is still there to be sent', () => {
  const journal = scratchJournal();
  journal.add(run('a', { status: 'running' }));
  journal.close();
  expect(journal.update('a', { status: 'done', answer: 'Kept', delivery: 'pending' })).toMatchObject({ code: 'disk' });
  expect(journal.openRuns()).toMatchObject([{ answer: 'Kept' }]);
});

test('any events leave a bounded log that ends with the last thing said', () => {
  const recorders = createRecorders(scratchJournal(), noop);
  const text = fc.nat(50_000).map((length) => 'x'.repeat(length));
  const id = fc.constantFrom('a', 'b');
  const event = fc.oneof(
    fc.record({ type: fc.constantFrom('text', 'reasoning'), text }),
    fc.record({ type: fc.constant('toolCall'), id, name: text, input: fc.record({ command: text }) }),
    fc.record({ type: fc.constant('toolResult'), id, output: text, isError: fc.boolean() }),
  );
  fc.assert(
    fc.property(fc.uuid(), fc.array(event, { maxLength: 800, size: 'max' }), (runId, events) => {
      const recorder = recorders.open(runId);
      for (const each of events) recorder.addEvent(each as never);
      recorder.addEvent({ type: 'text', text: 'END' });
      recorder.close();
      const steps = recorders.stepsOf(runId);
      expect(JSON.stringify(steps).length).toBeLessThan(1.5 * ACTIVITY_LIMITS.characters);
      expect(steps.at(-1).text).toMatch(/END$/);
    }),
    { seed: 6, numRuns: 30 },
  );
});
