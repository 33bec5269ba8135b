import fc from 'fast-check';
import type { Frame } from '#shared/irene/wire.ts';

const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', 'é', '会', '🙂', 'data: ', '[DONE]'), minLength: 1 });
const member = fc.constantFrom('', '', 'researcher');

const prose = fc.record({
  type: fc.constantFrom('content', 'content', 'reasoning'),
  data: fc.record({ text, member }),
});
const aside = fc.record({
  type: fc.constantFrom('partial_error', 'news_from_the_future'),
  data: fc.record({ message: text }),
});
const toolUse = fc.record({ path: text, decision: fc.constantFrom(undefined, 'allow', 'deny') });
const ending = fc.constantFrom<Frame>(
  { type: 'done', data: { usage: { input: 12, output: 3 } } },
  { type: 'cancelled', data: {} },
  { type: 'error', data: { message: 'Down' } },
  { type: 'needs_connect', data: { kit: 'mail' } },
);

function toolEvents({ path, decision }: { path: string; decision?: string }, index: number): Frame[] {
  const call = { tool_call_id: `call-${index}`, name: 'write_file' };
  const gate = [
    { type: 'paused', data: { ...call, args: { path } } },
    { type: 'resumed', data: { ...call, decision } },
  ];
  return [
    { type: 'tool_call_started', data: { ...call, args: { path } } },
    ...(decision ? gate : []),
    { type: 'tool_call_completed', data: { ...call, result: { ok: decision !== 'deny' } } },
  ];
}

/** A whole turn, which may end at any point, in the middle of a tool call too. */
export const turnEvents: fc.Arbitrary<Frame[]> = fc
  .tuple(fc.array(fc.oneof(prose, prose, toolUse, aside)), fc.nat(3), ending)
  .map(([parts, dropped, end]) => {
    const events = parts.flatMap((part, index) => ('type' in part ? [part] : toolEvents(part, index)));
    return [...events.slice(0, events.length - dropped), end];
  });
