import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { confine } from '#electron/agents/confinement/confinement.ts';
import { DRIVERS } from '#electron/agents/drivers/all.ts';
import { readLines } from '#electron/agents/processes/read-lines.ts';
import { trackTurn } from '#electron/agents/turn-report.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

/** One short turn in each agent's own format: a word, a denied command, and the answer in pieces where it streams. */
const SAMPLES: Record<string, object[]> = {
  claude: [
    { type: 'system', subtype: 'task_notification' },
    { type: 'result', is_error: false, result: '', num_turns: 0 },
    { type: 'system', subtype: 'init', session_id: 'one' },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Trying.' }, { type: 'unknown' }] } },
    {
      type: 'assistant',
      message: { content: [{ type: 'tool_use', id: 'a', name: 'Bash', input: { command: 'ls' } }] },
    },
    { type: 'system', subtype: 'permission_denied', tool_use_id: 'a' },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'a', content: [{ text: 'No' }] }] } },
    { type: 'stream_event', event: { type: 'content_block_start' } },
    ...['The', ' end'].map((text) => ({
      type: 'stream_event',
      event: { type: 'content_block_delta', delta: { text } },
    })),
    { type: 'assistant', message: { content: [{ type: 'text', text: 'The end' }] } },
    { type: 'result', is_error: false, result: 'The end', permission_denials: [{ tool_use_id: 'a' }] },
  ],
};

test.each(DRIVERS.filter(({ id }) => id in SAMPLES))(
  "$label's output is read once and whole, and no damage to it makes the reader throw",
  async (driver) => {
    const folder = scratchFolder();
    const setup = { agent: driver.id, folder, access: 'default', trusted: false };
    const installation = { path: '', env: {}, home: folder, profile: folder };
    const launch = await driver.launch({ ...setup, installation, confinement: await confine(setup, installation) });
    const sample = SAMPLES[driver.id] ?? [];
    let text = '';
    const report = trackTurn((event) => (text += event.type === 'text' ? event.text : ''));
    const { read, prompt } = launch.connect({
      report,
      send() {},
      ask: async () => ({ allow: false, reason: 'No' }),
    });
    const verdict = prompt({ text: 'Go' });
    for (const line of sample) read(`${JSON.stringify(line)}\r`);
    expect([text, await verdict]).toEqual(['Trying.The end', { ok: true }]);
    expect(report.outcome({ status: 'done' })).toMatchObject({
      answer: 'The end',
      sessionId: 'one',
      denials: [{ detail: 'ls' }],
    });

    const damaged = fc.tuple(fc.constantFrom(...sample), fc.nat(10), fc.jsonValue()).map(([line, place, junk]) => {
      let visited = 0;
      return JSON.stringify(line, (_, value) => (visited++ === place ? junk : value));
    });
    const property = fc.property(fc.oneof(damaged, fc.string()), (line) => {
      read(line);
      expect(report.outcome({ status: 'done' }).answer).toBeTypeOf('string');
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  },
);

test('lines are the same wherever the bytes are cut', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '会', '🙂', '\r'), minLength: 1 });
  const property = fc.asyncProperty(fc.array(line), fc.array(fc.nat(80)), async (lines, places) => {
    const bytes = Buffer.from(lines.join('\n'));
    const cuts = [0, ...places.sort((a, b) => a - b)];
    const read: string[] = [];
    await readLines(Readable.from(cuts.map((cut, index) => bytes.subarray(cut, cuts[index + 1]))), 1000, (text) =>
      read.push(text),
    );
    expect(read).toEqual(lines);
  });
  await fc.assert(property, { seed: 1 });
});
