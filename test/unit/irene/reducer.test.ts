import fc from 'fast-check';
import { expect, test } from 'vitest';
import { markdownOf } from '#shared/irene/export.ts';
import { EMPTY_VIEW, reduce, reread, rowsOf, type View, waitingIn } from '#shared/irene/reducer.ts';
import { stepOfFrame, stepsOfTranscript } from '#shared/irene/steps.ts';
import type { Frame } from '#shared/irene/wire.ts';
import { ScriptedSession } from '../../support/scripted-irene.ts';
import { turnEvents } from './arbitraries.ts';

const live = (frames: Frame[], view = EMPTY_VIEW): View =>
  reduce(
    view,
    frames.flatMap((frame) => stepOfFrame(frame) ?? []),
  );
const reloaded = (messages: unknown[], pause_state?: unknown): View =>
  reduce(EMPTY_VIEW, stepsOfTranscript({ messages, pause_state }));
const gate = { tool_call_id: 'c1', name: 'write_file', args: { path: 'a' } };

test('a turn looks the same live and reloaded, at every point, and no view is changed in place', () => {
  fc.assert(
    fc.property(turnEvents, (events) => {
      const session = new ScriptedSession('s', '', '');
      let view = EMPTY_VIEW;
      for (const frame of events.filter(({ type }) => !['error', 'needs_connect'].includes(type))) {
        const [before, copy] = [view, structuredClone(view)];
        session.emit(frame.type, frame.data);
        view = live([frame], view);
        expect(before).toEqual(copy);
        expect(view.items).toEqual(reloaded(session.records, [...session.pauses.values()][0]).items);
      }
    }),
    { seed: 4, numRuns: 200 },
  );
});

test('any payload under any name is harmless', () => {
  const names = fc.constantFrom(
    ...'session content reasoning tool_call_started tool_call_completed paused resumed needs_connect done error partial_error cancelled user assistant tool tool_result pause resume constructor __proto__'.split(
      ' ',
    ),
  );
  const fields = fc.constantFrom(
    ...'text member tool_call_id name args result images view options payload usage ts error decision'.split(' '),
  );
  const payload = fc.dictionary(fields, fc.oneof(fc.constant('c1'), fc.jsonValue({ maxDepth: 2 })));
  fc.assert(
    fc.property(fc.array(fc.record({ type: names, data: payload })), fc.jsonValue({ maxDepth: 2 }), (frames, junk) => {
      const records = [junk, ...frames.map(({ type, data }) => ({ ...data, role: type }))];
      const view = reread(live(frames), stepsOfTranscript({ messages: records, pause_state: junk }), true);
      for (const row of rowsOf(view)) if ('text' in row) expect(typeof row.text).toBe('string');
      expect(markdownOf('Title', view)).toMatch(/^# Title/);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test('a pause’s record, its state and its event are one card, and a settled card stays settled', () => {
  const waiting = live([{ type: 'paused', data: gate }], reloaded([{ role: 'pause', ...gate }], gate));
  expect(waiting.items).toMatchObject([{ waiting: true }]);
  const settled = live(
    [
      { type: 'resumed', data: { tool_call_id: 'c1', decision: 'deny', reason: 'No' } },
      { type: 'paused', data: gate },
    ],
    waiting,
  );
  expect(settled.items).toMatchObject([{ waiting: false, decision: 'deny', remark: 'No' }]);
});

test('a call id used again, in a later turn or for other arguments, asks again', () => {
  const settled = [
    { role: 'pause', ...gate },
    { role: 'resume', tool_call_id: 'c1', decision: 'allow' },
  ];
  expect(waitingIn(reloaded([...settled, { role: 'done' }], gate))).toHaveLength(1);
  expect(waitingIn(reloaded([...settled, { role: 'user', text: 'Again' }], gate))).toHaveLength(1);
  expect(waitingIn(reloaded(settled, { ...gate, args: { path: 'b' } }))).toHaveLength(1);
});

test('a pause that names only its call shows that call’s arguments', () => {
  expect(waitingIn(reloaded([{ role: 'tool', ...gate }], { tool_call_id: 'c1' }))).toMatchObject([
    { name: gate.name, args: gate.args },
  ]);
});

test('the error that ended a turn stays last when the second reading fills a gap', () => {
  const user = { role: 'user', text: 'Go' };
  const view = live([{ type: 'error', data: { message: 'Down' } }], reloaded([user]));
  const whole = stepsOfTranscript({ messages: [user, { role: 'assistant', text: 'Missed' }] });
  expect(rowsOf(reread(view, whole, true)).map(({ kind }) => kind)).toEqual(['user', 'assistant', 'note']);
});

test('an export fences what it quotes, whatever backticks that holds', () => {
  const view = reloaded([
    { role: 'user', text: 'Go' },
    { role: 'tool', ...gate },
    { role: 'tool_result', ...gate, result: '```' },
    { role: 'assistant', text: '**Done**', member: 'writer' },
  ]);
  expect(markdownOf('Notes', view)).toBe(
    '# Notes\n\n## You\n\nGo\n\n## Agent\n\n**Tool: write_file**\n\n```\n{\n  "path": "a"\n}\n```\n\n````\n```\n````\n\n**writer:**\n\n**Done**\n',
  );
});

test('an export closes a code fence that a message left open', () => {
  const view = reloaded([
    { role: 'user', text: '~~~~\nGo' },
    { role: 'assistant', text: '```\na\n```\n\n```js\nconst b' },
    { role: 'cancelled' },
  ]);
  expect(markdownOf('Notes', view)).toBe(
    '# Notes\n\n## You\n\n~~~~\nGo\n~~~~\n\n## Agent\n\n```\na\n```\n\n```js\nconst b\n```\n\n*Stopped*\n',
  );
});
