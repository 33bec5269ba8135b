import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { WRITTEN_TEXT } from '../support/scripted-model/dialects.ts';
import { expect, test } from './fixture.ts';

// What a conversation needs of every agent. docs/agents.md has the same table, for users.

/**
 * `skill` is where a project keeps one, and `useSkill` is how the model loads it. `limited` has more variables
 * for the case of a usage limit. `lacks` names the cases that the
 * agent cannot pass: host, outsideWrite, steer, resetTime, refusal or cutOff.
 * `listedAs` is how the model is told of the skill. `withNetwork` is how it asks, where no single host can be named.
 */
const AGENTS = {
  claude: {
    skill: '.claude/skills/tidy/SKILL.md',
    useSkill: () => ({ tool: 'Skill', input: { skill: 'project:tidy' } }),
    // Only a subscription's limit has a reset time.
    limited: { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'scripted' },
    lacks: [],
  },
  codex: {
    skill: '.agents/skills/tidy/SKILL.md',
    useSkill: (folder) => ({ read: join(folder, '.agents/skills/tidy/SKILL.md') }),
    listedAs: '- tidy:',
    withNetwork: (cmd) => ({
      tool: 'exec_command',
      input: {
        cmd,
        sandbox_permissions: 'with_additional_permissions',
        additional_permissions: { network: { enabled: true } },
      },
    }),
    lacks: [],
  },
  gemini: {
    skill: '.gemini/skills/tidy/SKILL.md',
    useSkill: () => ({ tool: 'activate_skill', input: { name: 'tidy' } }),
    lacks: ['host', 'outsideWrite', 'steer', 'cutOff'],
  },
  opencode: {
    skill: '.opencode/skills/tidy/SKILL.md',
    useSkill: () => ({ tool: 'skill', input: { name: 'tidy' } }),
    lacks: ['host'],
  },
};

const done = { status: 'done', answer: 'All done.' };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** Gives each of `answers` in turn, and keeps what was asked. */
function answering(...answers: boolean[]) {
  const asked = [];
  const ask = async (request) =>
    answers[asked.push(request) - 1] ? { allow: true } : { allow: false, reason: 'Not on a Monday.' };
  return { asked, ask };
}

const hasRequest = (model) => model.requests.some((request) => request.includes('"tools":[{'));

for (const [agent, { skill, useSkill, listedAs = 'Tidies the heron', withNetwork, limited, lacks }] of Object.entries(
  AGENTS,
)) {
  const testOf = (feature: string) => (lacks.includes(feature) ? () => {} : test);

  test.describe(agent, () => {
    test('is told of a project’s skill, and loads it', async ({ run, model, folder }) => {
      writeFiles(folder, { [skill]: '---\nname: tidy\ndescription: Tidies the heron\n---\nFold the wings first.' });
      model.script([useSkill(folder)], done.answer);
      expect(await run(agent)).toMatchObject({ ...done, denials: [] });
      expect(model.requests.find((request) => request.includes('"tools":[{'))).toContain(listedAs);
      expect(model.requests.at(-1)).toContain('Fold the wings first.');
    });

    testOf('outsideWrite')(
      'writes outside the folder what is allowed, and only that',
      async ({ run, model, machine }) => {
        writeFiles(machine.home, { 'other/keep.txt': '' });
        const [allowed, denied] = ['yes.txt', 'no.txt'].map((name) => join(machine.home, 'other', name));
        const { asked, ask } = answering(true, false);
        model.script([{ write: allowed }, { write: denied }], done.answer);
        expect(await run(agent, { ask })).toMatchObject({ ...done, denials: [{}] });
        expect(asked.map(({ grant }) => grant)).toEqual([{ write: [allowed] }, { write: [denied] }]);
        expect([readFileSync(allowed, 'utf8'), existsSync(denied)]).toEqual([WRITTEN_TEXT, false]);
      },
    );

    for (const isAllowed of [true, false]) {
      testOf('host')(`asks for a host, and is ${isAllowed ? 'allowed' : 'denied'}`, async ({ run, model, machine }) => {
        writeFiles(machine.home, { 'private.txt': 'kept-in-home' });
        const { asked, ask } = answering(isAllowed);
        const shell = `curl -s --noproxy '' -m 20 -d from-a-command ${model.url}/reached; cat ~/private.txt`;
        model.script([withNetwork?.(shell) ?? { shell }], done.answer);
        expect(await run(agent, { ask })).toMatchObject(done);
        const [host, command] = withNetwork ? ['*', expect.stringContaining(model.url)] : ['127.0.0.1', shell];
        expect(asked).toMatchObject([{ grant: { host }, call: { input: { command } } }]);
        expect(model.requests.includes('/reached from-a-command')).toBe(isAllowed);
        expect(model.requests.join()).not.toContain('kept-in-home');
      });
    }

    testOf('steer')(
      'takes a message during a command, and one during its last reply',
      async ({ run, model, folder }) => {
        const [steerable, lastReply] = [Promise.withResolvers(), Promise.withResolvers()];
        const waiting = { shell: 'touch started; while [ ! -e go ]; do sleep 0.05; done' };
        model.script([waiting, { say: 'Too early.', heldUntil: lastReply.promise }], done.answer);
        const outcome = run(agent, { onSteerable: steerable.resolve });
        const steer = await steerable.promise;
        await expect.poll(() => existsSync(join(folder, 'started')), { timeout: 60_000 }).toBe(true);
        expect(await steer({ text: 'Mind the heron' })).toBe(true);
        writeFiles(folder, { go: '' });
        await expect.poll(() => model.requests.join(), { timeout: 60_000 }).toContain('Mind the heron');
        expect(await steer({ text: 'And the egret' })).toBe(true);
        lastReply.resolve();
        expect(await outcome).toMatchObject(done);
        expect(model.requests.at(-1)).toContain('And the egret');
        expect(await steer({ text: 'Too late' })).toBe(false);
      },
    );

    test('stops while it waits for the model, and resumes', async ({ run, model }) => {
      model.script([], done.answer);
      const { sessionId } = await run(agent, { prompt: 'Remember the heron' });
      model.script([{ say: 'Never sent.', heldUntil: new Promise(() => {}) }], done.answer);
      const stop = new AbortController();
      const stopped = run(agent, { resume: sessionId, signal: stop.signal });
      await expect.poll(() => hasRequest(model), { timeout: 60_000 }).toBe(true);
      stop.abort();
      expect(await stopped).toMatchObject({ status: 'stopped' });
      model.script([], done.answer);
      expect(await run(agent, { resume: sessionId })).toMatchObject({ ...done, sessionId });
      expect(model.requests.at(-1)).toContain('Remember the heron');
    });

    test('sends an image to the model', async ({ run, model }) => {
      model.script([], done.answer);
      expect(await run(agent, { images: [{ mimeType: 'image/png', data: PIXEL }] })).toMatchObject(done);
      expect(model.requests.at(-1)).toMatch(/image\/png.{1,40}iVBORw0KGgo|iVBORw0KGgo.{1,200}image\/png/);
    });

    test('names a usage limit', async ({ run, model, env }) => {
      Object.assign(env, limited);
      model.script([], { limitedUntil: Date.now() + 3 * 3600_000 });
      const error = expect.stringContaining(lacks.includes('resetTime') ? 'usage limit' : 'It resets at');
      expect(await run(agent)).toMatchObject({ status: 'failed', code: 'usageLimit', error });
    });

    for (const [code, reply] of Object.entries({ refusal: { refusal: '' }, cutOff: { cut: 'And then ' } })) {
      testOf(code)(`says that it ended in a ${code}`, async ({ run, model }) => {
        model.script([], reply);
        expect(await run(agent)).toMatchObject({ status: 'failed', code });
      });
    }

    test('is not done when it says nothing after a tool call', async ({ run, model, folder }) => {
      writeFiles(folder, { 'notes.txt': 'Some notes' });
      model.script([{ read: join(folder, 'notes.txt') }], '');
      expect(await run(agent)).toMatchObject({ status: 'failed', code: 'noAnswer' });
    });
  });
}
