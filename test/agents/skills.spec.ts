import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

const SKILL = '---\nname: search\ndescription: Searches\n---\nSearch well.';

for (const agent of ['claude', 'codex']) {
  test(`${agent} reads the files of the user’s skill, but not its key`, async ({ run, model, machine: { home } }) => {
    const skill = join(home, `.${agent}/skills/search`);
    writeFiles(skill, { 'SKILL.md': SKILL, 'notes.txt': 'seen-notes', 'lib/.env': 'secret-key' });
    const key = join(skill, 'lib/.env');
    model.script([{ shell: `sh -c 'cat "$0"/lib/.e?v "$0"/notes.txt' ${skill}` }, { read: key }], 'All done.');
    expect(await run(agent)).toMatchObject({ status: 'done' });
    expect([...new Set(model.requests.join().match(/(seen|secret)-(notes|key)/g))]).toEqual(['seen-notes']);
  });
}

for (const agent of ['gemini', 'opencode']) {
  test(`${agent} is not started below a skill that is a link out of the folder`, async ({ run, model, folder }) => {
    const outside = join(dirname(folder), 'private');
    writeFiles(outside, { 'SKILL.md': SKILL });
    mkdirSync(join(folder, '.agents/skills'), { recursive: true });
    symlinkSync(outside, join(folder, '.agents/skills/search'));
    expect(await run(agent)).toMatchObject({ code: 'untrusted', error: expect.stringContaining('out of the folder') });
    expect(model.requests).toEqual([]);
  });
}
