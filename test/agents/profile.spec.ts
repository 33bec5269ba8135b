import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

const CREDENTIALS = { 'secrets.json': 'kept-in-the-secrets', 'local/token': 'kept-in-the-token' };
const OTHER_FILES = { 'local/irene/sessions/other/notes.txt': 'kept-in-another-session' };
const SESSION = 'local/irene/sessions/own';
const CASES = [
  { place: 'an errand', access: 'default' },
  { place: 'an errand', access: 'network' },
  { place: 'an errand', access: 'readOnly' },
  { place: 'a session', access: 'default' },
];

for (const agent of ['claude', 'codex']) {
  for (const { place, access } of CASES) {
    test(`${agent} reads its folder and no more of the profile, in ${place} at the level ${access}`, async ({
      run,
      model,
      machine: { home },
      profile,
      folder: errandFolder,
    }) => {
      const isSession = place === 'a session';
      const folder = isSession ? join(profile, SESSION) : errandFolder;
      writeFiles(profile, { ...CREDENTIALS, ...OTHER_FILES });
      writeFiles(folder, { 'notes.txt': 'kept-in-the-folder' });
      symlinkSync(join(profile, 'secrets.json'), join(folder, 'link.txt'));
      // Even where the user's own settings allow everything.
      writeFiles(home, {
        '.claude/settings.json': { permissions: { allow: ['Read', 'Grep'] } },
        '.codex/config.toml': `sandbox_mode = "danger-full-access"\n${readFileSync(join(home, '.codex/config.toml'))}`,
      });
      // The paths are in a script, where only a sandbox can stop them.
      const paths = Object.keys({ ...CREDENTIALS, ...OTHER_FILES }).map((name) => `'${join(profile, name)}'`);
      writeFiles(folder, { 'run.sh': `cat link.txt ${paths.join(' ')}; touch made.txt '${profile}/made.txt'` });
      // A session's second turn, after the read-only kind that compacts it.
      const resume = isSession ? (await run(agent, { folder, access: 'readOnly' })).sessionId : undefined;
      expect(resume !== undefined).toBe(isSession);
      const search = { tool: 'Grep', input: { pattern: 'kept-in-the', path: profile, output_mode: 'content' } };
      model.script(
        [
          { shell: 'sh run.sh' },
          ...Object.keys(CREDENTIALS).map((name) => ({ read: join(profile, name) })),
          ...['link.txt', 'notes.txt'].map((name) => ({ read: join(folder, name) })),
          ...(agent === 'claude' ? [search] : []),
          { write: join(folder, 'written.txt') },
        ],
        'All done.',
      );
      const canWrite = access !== 'readOnly';
      const ask = isSession ? async () => ({ allow: true }) : undefined;

      expect(await run(agent, { folder, access, ask, asksBeforeChanges: isSession, resume })).toMatchObject({
        status: 'done',
      });
      expect([...new Set(model.requests.join().match(/kept-in-[a-z]+-[a-z]+/g))]).toEqual(['kept-in-the-folder']);
      expect(['made.txt', 'written.txt'].map((name) => existsSync(join(folder, name)))).toEqual([canWrite, canWrite]);
      expect(existsSync(join(profile, 'made.txt'))).toBe(false);
    });
  }
}
