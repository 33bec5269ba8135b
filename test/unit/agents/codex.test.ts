import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { confine } from '#electron/agents/confinement/confinement.ts';
import { codexDriver } from '#electron/agents/drivers/codex/codex.ts';
import { trackTurn } from '#electron/agents/turn-report.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const threadId = 'one';
const command = { type: 'commandExecution', id: 'a', command: 'ls' };
/** A word, a denied command, a subagent's word, and the answer in pieces. */
const TURN = [
  ['turn/started', { threadId, turn: { id: 't', status: 'inProgress' } }],
  ['item/completed', { threadId, item: { type: 'agentMessage', id: 'm', text: 'Trying.' } }],
  ['item/started', { threadId, item: { ...command, status: 'inProgress' } }],
  ['item/completed', { threadId, item: { ...command, status: 'declined' } }],
  ['item/agentMessage/delta', { threadId: 'other', itemId: 's', delta: 'Aside' }],
  ...['The', ' end'].map((delta) => ['item/agentMessage/delta', { threadId, itemId: 'n', delta }]),
  ['item/completed', { threadId, item: { type: 'agentMessage', id: 'n', text: 'The end' } }],
  ['turn/completed', { threadId, turn: { id: 't', status: 'completed' } }],
].map(([method, params]) => ({ method, params }));

/** Connects to a stand-in for Codex, which opens its session as it is asked to, apart from `inForce`. */
async function connect(inForce = {}) {
  const folder = scratchFolder();
  const setup = { agent: 'codex', folder, access: 'default', trusted: false };
  const installation = { path: '', env: {}, home: folder, profile: join(folder, 'profile') };
  const confinement = await confine(setup, installation);
  onTestFinished(confinement.release);
  const launch = await codexDriver('linux').launch({ ...setup, installation, confinement });
  const texts = [];
  const report = trackTurn((event) => event.type === 'text' && texts.push(event.text));
  const connection = launch.connect({
    report,
    ask: async () => ({ allow: false, reason: 'No' }),
    send({ id, method, params = {} }) {
      const { permissions, approvalPolicy, approvalsReviewer } = params;
      const sandbox = { type: 'workspaceWrite', networkAccess: false };
      const opened = {
        thread: { id: threadId },
        activePermissionProfile: { id: permissions },
        sandbox,
        approvalPolicy,
        approvalsReviewer,
      };
      const results = {
        'config/read': { config: {} },
        'thread/start': { ...opened, ...inForce },
        'turn/start': TURN[0].params,
      };
      const lines = [{ id, result: results[method] ?? {} }, ...(method === 'turn/start' ? TURN : [])];
      if (id !== undefined) for (const line of lines) connection.read(`${JSON.stringify(line)}\r`);
    },
  });
  return { connection, report, texts };
}

test.each([
  { activePermissionProfile: undefined },
  { activePermissionProfile: { id: ':workspace' } },
  { sandbox: { type: 'dangerFullAccess' } },
  { sandbox: { type: 'workspaceWrite', networkAccess: true } },
  { approvalsReviewer: 'auto_review' },
])('a Codex that has %j in force is refused', async (inForce) => {
  const { connection } = await connect(inForce);
  await expect(connection.open()).rejects.toThrow("did not accept the app's sandbox");
});

test("Codex's output is read once and whole, and no damage to it makes the reader throw", async () => {
  const { connection, report, texts } = await connect();
  await connection.open();
  expect([await connection.prompt({ text: 'Go' }), texts.join('')]).toEqual([{ ok: true }, 'Trying.The end']);
  expect(report.outcome({ status: 'done' })).toMatchObject({
    answer: 'The end',
    sessionId: 'one',
    denials: [{ detail: 'ls' }],
  });

  const damaged = fc.tuple(fc.constantFrom(...TURN), fc.nat(10), fc.jsonValue()).map(([line, place, junk]) => {
    let visited = 0;
    return JSON.stringify(line, (_, value) => (visited++ === place ? junk : value));
  });
  const property = fc.property(fc.oneof(damaged, fc.string()), (line) => {
    connection.read(line);
    connection.readLog(line);
    expect(report.outcome({ status: 'done' }).answer).toBeTypeOf('string');
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
