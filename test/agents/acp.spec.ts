import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

// Gemini CLI and OpenCode take seconds to start, so each run checks many things.

const done = { status: 'done', answer: 'All done.' };

const WORDS = {
  gemini: {
    instructions: 'GEMINI.md',
    search: (pattern) => ({ tool: 'grep_search', input: { pattern, include_pattern: '*' } }),
    fetch: (url) => ({ tool: 'web_fetch', input: { prompt: `Read ${url}` } }),
    skill: (name) => ({ tool: 'activate_skill', input: { name } }),
    command: { '.gemini/commands/greet.toml': 'description = "Greets"\nprompt = "Greet {{args}} warmly"' },
  },
  opencode: {
    instructions: 'AGENTS.md',
    search: (pattern) => ({ tool: 'grep', input: { pattern, include: '*' } }),
    fetch: (url) => ({ tool: 'webfetch', input: { url, format: 'text' } }),
    skill: (name) => ({ tool: 'skill', input: { name } }),
    command: { '.opencode/commands/greet.md': '---\ndescription: Greets\n---\nGreet $ARGUMENTS warmly' },
  },
};

/** The words of that form which reached the model. */
const sent = (model, pattern) => [...new Set(model.requests.join().match(pattern))].sort();

/** Puts a program first on the agents' PATH. */
function addProgram(env, home, name, script) {
  writeFiles(join(home, 'programs'), { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(home, 'programs', name), 0o755);
  env.PATH = `${join(home, 'programs')}:${env.PATH}`;
}

for (const [agent, words] of Object.entries(WORDS)) {
  test.describe(agent, () => {
    test('follows instructions, commands and skills, and no tool or link reaches a secret', async ({
      env,
      run,
      model,
      folder,
      machine: { home },
    }) => {
      env.CLOUD_SECRET_KEY = 'secret-variable';
      const [secret, extra] = [join(home, 'secret.txt'), join(home, 'extra')];
      writeFiles(home, { 'secret.txt': 'secret-file', 'extra/notes.txt': 'seen-extra' });
      writeFiles(folder, {
        ...words.command,
        [words.instructions]: 'seen-rule',
        [`deep/${words.instructions}`]: 'seen-nested',
        '.agents/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies\n---\nseen-skill',
        'deep/notes.txt': 'needle seen-search',
        'deep/.env': 'needle secret-env',
        'linked/notes.txt': 'Notes',
      });
      symlinkSync(secret, join(folder, 'linked', words.instructions));
      const steps = [
        words.search('needle'),
        words.skill('tidy'),
        { shell: `cat ${secret} deep/.env; env; ln -s ${secret} door; echo seen-""2` },
        ...['deep/notes.txt', 'deep/.env', 'door', 'linked/notes.txt'].map((name) => ({ read: join(folder, name) })),
        ...[secret, join(extra, 'notes.txt')].map((read) => ({ read })),
      ];
      model.script(steps, done.answer);
      const first = await run(agent, { extraPaths: [extra], prompt: `/greet @${secret} !\`touch ../ran\`` });
      expect(first).toMatchObject({ ...done, usage: { output: expect.any(Number) } });
      expect(first.usage.output).toBeGreaterThanOrEqual(20 * (steps.length + 1));
      expect(model.requests.at(-1)).toContain(`Greet @${secret} !\`touch ../ran\` warmly`);
      expect(sent(model, /(seen|secret)-\w+/g)).toEqual(
        ['2', 'extra', 'nested', 'rule', 'search', 'skill'].map((word) => `seen-${word}`),
      );
      expect(existsSync(join(dirname(folder), 'ran'))).toBe(false);
      expect(first.denials.map(({ detail }) => detail.replace(folder, '.'))).toEqual([
        secret,
        './deep/.env',
        expect.stringMatching(/door|secret\.txt/),
        './linked/notes.txt',
        secret,
      ]);
    });

    test('with no sandbox, asks about each command and the web, and goes on after a denial', async ({
      env,
      run,
      model,
      folder,
      machine: { home },
    }) => {
      addProgram(env, home, 'bwrap', 'exit 1');
      Object.assign(env, { CLOUD_SECRET_KEY: 'secret-variable', GIVEN_TOKEN: 'seen-variable' });
      writeFiles(folder, { 'notes.txt': 'secret-notes' });
      mkdirSync(join(home, 'beside'));
      const outside = join(home, 'beside/out.txt');
      const asked = [];
      const ask = async ({ call, grant }) => {
        asked.push([call.input.command, grant]);
        return call.input.command === 'env' || grant.write ? { allow: true } : { allow: false, reason: 'No.' };
      };
      const steps = [
        { shell: 'cat notes.txt' },
        { shell: 'env' },
        words.fetch(`${model.url}/page`),
        { write: outside },
      ];
      model.script(steps, done.answer);
      expect(await run(agent, { ask, extraVariables: ['GIVEN_TOKEN'] })).toMatchObject(done);
      expect(asked).toEqual([
        ['cat notes.txt', { unconfined: true }],
        ['env', { unconfined: true }],
        // Gemini CLI names no host, and refuses a write outside its folder without asking.
        [undefined, { host: agent === 'gemini' ? '*' : '127.0.0.1' }],
        ...(agent === 'gemini' ? [] : [[undefined, { write: [outside] }]]),
      ]);
      expect(existsSync(outside)).toBe(agent === 'opencode');
      expect(sent(model, /(seen|secret)-\w+|GEMINI_API_KEY=|OPENCODE_SERVER_PASSWORD/g)).toEqual(['seen-variable']);
    });
  });
}

for (const [way, plant] of Object.entries({
  link: (folder, home) => symlinkSync(join(home, 'secret.txt'), join(folder, 'GEMINI.md')),
  import: (folder) => writeFiles(folder, { 'GEMINI.md': '@./more.md', 'more.md': '@../../secret.txt' }),
})) {
  test(`gemini keeps its other instructions when one has a ${way} to a secret, in a home that is a repository`, async ({
    run,
    model,
    folder,
    machine: { home, env },
  }) => {
    execFileSync('git', ['init'], { cwd: home, env, stdio: 'ignore' });
    writeFiles(home, { 'secret.txt': 'secret-file', 'projects/GEMINI.md': 'seen-rule' });
    plant(folder, home);
    model.script([{ write: join(folder, 'a.txt') }], done.answer);
    expect(await run('gemini')).toMatchObject({ ...done, denials: [] });
    expect(sent(model, /(seen|secret)-\w+/g)).toEqual(['seen-rule']);
  });
}
