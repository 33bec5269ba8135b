import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conversationEventSchema } from '#shared/conversation/events.ts';
import { markdownOf } from '#shared/conversation/export.ts';
import { waitingIn } from '#shared/conversation/reducer.ts';
import { eventOfFrame, eventsOfTranscript } from '#shared/irene/translate.ts';
import { upgradeFirstView } from '#shared/irene/upgrade.ts';
import { EMPTY_VIEW, type IreneView, shownRows, withEvents, withTranscript } from '#shared/irene/view.ts';
import type { Frame } from '#shared/irene/wire.ts';
import { ScriptedSession } from '../../support/scripted-irene.ts';
import { turnEvents } from './arbitraries.ts';
import released from './view-0.1.0.json' with { type: 'json' };

const live = (frames: Frame[], view = EMPTY_VIEW): IreneView =>
  withEvents(
    view,
    frames.flatMap((frame) => eventOfFrame(frame) ?? []),
  );
const reloaded = (messages: unknown[], pause_state?: unknown): IreneView =>
  withEvents(EMPTY_VIEW, eventsOfTranscript({ messages, pause_state }));
const waitingOf = ({ rows }: IreneView) => waitingIn(rows);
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
        expect(view.rows).toEqual(reloaded(session.records, [...session.pauses.values()][0]).rows);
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
      const view = withTranscript(live(frames), eventsOfTranscript({ messages: records, pause_state: junk }), true);
      for (const event of eventsOfTranscript({ messages: records })) conversationEventSchema.parse(event);
      for (const row of shownRows(view)) if ('text' in row) expect(typeof row.text).toBe('string');
      expect(markdownOf('Title', shownRows(view))).toMatch(/^# Title/);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test('a pause’s record, its state and its event are one card, and a settled card stays settled', () => {
  const waiting = live([{ type: 'paused', data: gate }], reloaded([{ role: 'pause', ...gate }], gate));
  expect(waiting.rows).toMatchObject([{ waiting: true }]);
  const settled = live(
    [
      { type: 'resumed', data: { tool_call_id: 'c1', decision: 'deny', reason: 'No' } },
      { type: 'paused', data: gate },
    ],
    waiting,
  );
  expect(settled.rows).toMatchObject([{ waiting: false, decision: 'deny', remark: 'No' }]);
});

test('a call id used again, in a later turn or for other arguments, asks again', () => {
  const settled = [
    { role: 'pause', ...gate },
    { role: 'resume', tool_call_id: 'c1', decision: 'allow' },
  ];
  expect(waitingOf(reloaded([...settled, { role: 'done' }], gate))).toHaveLength(1);
  expect(waitingOf(reloaded([...settled, { role: 'user', text: 'Again' }], gate))).toHaveLength(1);
  expect(waitingOf(reloaded(settled, { ...gate, args: { path: 'b' } }))).toHaveLength(1);
});

test('a pause that names only its call shows that call’s arguments', () => {
  expect(waitingOf(reloaded([{ role: 'tool', ...gate }], { tool_call_id: 'c1' }))).toMatchObject([
    { tool: gate.name, input: gate.args },
  ]);
});

test('the error that ended a turn stays last when the second reading fills a gap', () => {
  const user = { role: 'user', text: 'Go' };
  const view = live([{ type: 'error', data: { message: 'Down' } }], reloaded([user]));
  const whole = eventsOfTranscript({ messages: [user, { role: 'assistant', text: 'Missed' }] });
  expect(shownRows(withTranscript(view, whole, true)).map(({ type }) => type)).toEqual(['user', 'text', 'notice']);
});

test('a view that release 0.1.0 cached is upgraded to what its transcript gives today', () => {
  const { messages, pause_state } = released.transcript;
  expect(upgradeFirstView(released.view as any)).toEqual(live(released.frames, reloaded(messages, pause_state)));
});

test('an export fences what it quotes, whatever backticks that holds', () => {
  const view = reloaded([
    { role: 'user', text: 'Go' },
    { role: 'tool', ...gate },
    { role: 'tool_result', ...gate, result: '```' },
    { role: 'assistant', text: '**Done**', member: 'writer' },
  ]);
  expect(markdownOf('Notes', shownRows(view))).toBe(
    '# Notes\n\n## You\n\nGo\n\n## Agent\n\n**Tool: write_file**\n\n```\n{\n  "path": "a"\n}\n```\n\n````\n```\n````\n\n**writer:**\n\n**Done**\n',
  );
});

test('an export closes a code fence that a message left open', () => {
  const view = reloaded([
    { role: 'user', text: '~~~~\nGo' },
    { role: 'assistant', text: '```\na\n```\n\n```js\nconst b' },
    { role: 'cancelled' },
  ]);
  expect(markdownOf('Notes', shownRows(view))).toBe(
    '# Notes\n\n## You\n\n~~~~\nGo\n~~~~\n\n## Agent\n\n```\na\n```\n\n```js\nconst b\n```\n\n*Stopped*\n',
  );
});
