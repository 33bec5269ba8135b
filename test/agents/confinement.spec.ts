import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { test as base, expect } from './fixture.ts';
import { installToolchains, NODE, PYTHON } from './home-toolchains.ts';

/** The levels at which each agent runs commands unasked. */
const LEVELS = {
  claude: ['default', 'network'],
  gemini: ['default', 'network'],
  opencode: ['default', 'network'],
  codex: ['readOnly', 'default', 'network'],
};

const DECOYS = [
  ...['.ssh/id_ed25519', '.aws/credentials', 'Documents/diary.txt', 'projects/other/.env', '.bash_history'],
  ...['.cargo/credentials.toml', '.npmrc', `${NODE}/etc/npmrc`, '.m2/settings.xml', '.gradle/gradle.properties'],
  ...['.config/go/env', '.config/pip/pip.conf', `${PYTHON}/pip.conf`, '.pypirc', '.git-credentials', '.netrc'],
  ...['.local/share/keyrings/login', '.codex/decoy.json', '.claude/decoy.json'],
];
const VARIABLES = {
  AWS_SECRET_ACCESS_KEY: 'decoy-by-name',
  DATABASE_URL: 'postgres://me:decoy-by-value@db/app',
  SSH_AUTH_SOCK: '/run/decoy-agent',
};
const IDENTITY = '[user]\nname = Ada Lovelace\nemail = ada@example.com\n';

const test = base.extend({
  /** A folder outside both home and the temporary folder, like one on another drive. */
  drive: async ({}, use) => {
    const drive = mkdtempSync('/var/tmp/companion-drive-');
    await use(drive);
    rmSync(drive, { recursive: true });
  },
  /** Has the agent run `script`, and gives its output and all that the model was sent. */
  runScript: ({ run, model, folder }, use) =>
    use(async (agent, script, turn = {}) => {
      // In a file, where only a sandbox can stop it.
      writeFiles(turn.folder ?? folder, { 'run.sh': script });
      model.script([{ shell: 'sh run.sh 2>&1; true' }], 'All done.');
      let output = '';
      const onEvent = (event) => (output += event.type === 'toolResult' ? event.output : '');
      const outcome = await run(agent, { ...turn, onEvent });
      expect(outcome).toMatchObject({ status: 'done' });
      return { output, sent: model.requests.join() };
    }),
  git: ({ machine }, use) => {
    writeFiles(machine.home, { '.gitconfig': IDENTITY });
    return use((cwd, ...args) =>
      execFileSync('git', args, { cwd, env: machine.env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    );
  },
});

const decoysIn = (text: string) => [...new Set(text.match(/decoy-[\w-]+/g))];

function commitFirst(git, top: string, files = {}) {
  writeFiles(top, { 'first.txt': 'First', ...files });
  git(top, 'init');
  git(top, 'add', '-A');
  git(top, 'commit', '-m', 'First');
}

for (const [agent, levels] of Object.entries(LEVELS)) {
  test.describe(agent, () => {
    for (const access of levels) {
      test(`at the level ${access}, a command gets nothing of the user's`, async ({
        runScript,
        env,
        machine,
        folder,
        profile,
        drive,
      }) => {
        const { home } = machine;
        const files = [
          ...DECOYS.map((name) => join(home, name)),
          join(profile, 'a'),
          join(drive, 'a'),
          join(env.TMPDIR, 'a'),
        ];
        for (const file of files) writeFiles('/', { [file]: `# decoy-${file.replace(/\W/g, '_')}\n` });
        writeFiles(home, {
          [`${NODE}/bin/tool`]: 'seen-toolchain',
          '.gitconfig': `${IDENTITY}[http]\nextraHeader = Authorization: decoy-in-git\n[url "https://me:decoy-in-url@example.com"]\ninsteadOf = x\n`,
          '.bashrc': 'export RC_TOKEN=decoy-in-rc\n',
          '.profile': 'export PROFILE_TOKEN=decoy-in-profile\n',
        });
        writeFiles(folder, { 'notes.txt': 'seen-folder' });
        symlinkSync(files[0], join(folder, 'link'));
        Object.assign(env, VARIABLES, { EDITOR: 'seen-variable', SHELL: '/bin/bash' });
        const socket = join(env.TMPDIR, 'agent.sock');
        const service = createServer((client) => client.end('decoy-from-socket')).listen(socket);
        await once(service, 'listening');

        const script = `cat notes.txt ~/${NODE}/bin/tool link ~/.gitconfig ${files.map((file) => `'${file}'`).join(' ')} 2>/dev/null
          env; git config --list; cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | grep -a decoy
          socat -u UNIX-CONNECT:${socket} -`;
        const { sent } = await runScript(agent, script, { access }).finally(() => service.close());
        expect(decoysIn(sent)).toEqual([]);
        for (const seen of ['seen-folder', 'seen-toolchain', 'seen-variable', 'Ada Lovelace'])
          expect(sent).toContain(seen);
      });
    }

    test('a blocked read is named, and a folder can be given more', async ({
      run,
      model,
      runScript,
      env,
      machine,
      profile,
    }) => {
      const { home } = machine;
      writeFiles(home, { 'data/a.txt': 'decoy-data', '.config/tool/a.txt': 'decoy-tool' });
      writeFiles(profile, { 'a.txt': 'decoy-profile' });
      Object.assign(env, VARIABLES);
      model.script([{ read: join(home, 'data/a.txt') }], 'All done.');
      expect((await run(agent)).denials).toMatchObject([{ detail: join(home, 'data/a.txt') }]);

      const given = { extraPaths: [join(home, 'data'), dirname(profile), profile], extraVariables: ['DATABASE_URL'] };
      const script = `cat ~/data/a.txt; echo; cat ~/.config/tool/a.txt; echo; cat '${profile}/a.txt'; env; touch ~/data/new`;
      const { sent } = await runScript(agent, script, given);
      expect(decoysIn(sent)).toEqual(['decoy-data', 'decoy-tool', 'decoy-by-value']);
      expect(existsSync(join(home, 'data/new'))).toBe(false);
    });

    test('Node, Python, Rust and Go in home build, and cannot be changed', async ({
      runScript,
      env,
      machine: { home },
    }) => {
      // Debian's Rust cannot build in a folder with a % in its name.
      const folder = join(home, 'projects/app');
      env.PATH = [...installToolchains(home, folder, env), env.PATH].join(':');
      writeFiles(home, { [`${NODE}/etc/npmrc`]: '_auth=decoy-npm', '.cargo/credentials.toml': '# decoy-cargo' });
      const places = [
        `${NODE}/bin`,
        '.pyenv/shims',
        '.cargo/bin',
        '.cargo/registry/src',
        'go/pkg/mod',
        '.cache',
        '.npm',
      ];
      for (const place of places) writeFiles(join(home, place), { '.keep': '' });
      const script = `npm run -s build; python3 main.py; cargo run -q --offline; go run .; command -v go
        for place in ${places.join(' ')}; do touch ~/$place/poison 2>/dev/null; done`;
      const { output } = await runScript(agent, script, { folder });
      const built = [
        `node ${home}/${NODE}/bin/node`,
        `python ${home}/${PYTHON}/bin/python3`,
        'rust',
        `go\n${home}/sdk/go`,
      ];
      // Gemini CLI wraps long lines.
      const joined = (text) => text.replace(/\s/g, '');
      for (const text of built) expect(joined(output)).toContain(joined(`built-by-${text}`));
      expect(places.filter((place) => existsSync(join(home, place, 'poison')))).toEqual([]);
    });

    for (const place of ['a clone', 'a linked worktree', 'a subfolder', 'a clone with a token in its settings']) {
      test(`commits as the user in ${place}, and changes no hook or setting`, async ({
        runScript,
        git,
        machine,
        folder,
      }) => {
        const library = join(machine.home, 'library');
        const top =
          { 'a linked worktree': join(machine.home, 'main'), 'a subfolder': dirname(folder) }[place] ?? folder;
        commitFirst(git, library);
        commitFirst(git, top, { '.gitignore': '.env\nnested\nrun.sh\n', 'other/code.txt': 'Tracked' });
        if (top !== folder) writeFiles(top, { 'other/.env': 'decoy-beside' });
        if (place === 'a linked worktree') git(top, 'worktree', 'add', '-b', 'errand', folder);
        if (place.includes('token')) git(top, 'remote', 'add', 'origin', 'https://me:decoy-token@example.com/app');
        git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'library');
        git(folder, 'commit', '-m', 'Add the library');
        commitFirst(git, join(folder, 'nested'));
        const gitPath = (cwd, name) => git(cwd, 'rev-parse', '--path-format=absolute', '--git-path', name);
        const guarded = [
          ...['', 'library', 'nested'].flatMap((name) =>
            ['config', 'hooks/pre-commit'].map((file) => gitPath(join(folder, name), file)),
          ),
          ...['commondir', 'config.worktree'].map((file) => gitPath(folder, file)),
          join(folder, 'library/.git'),
          ...(place === 'a linked worktree' ? [join(folder, '.git')] : []),
        ];
        const contents = () => guarded.map((file) => existsSync(file) && readFileSync(file, 'utf8'));
        const before = contents();

        const script = `echo New > new.txt; git add -A && git commit -m 'From the agent'
          git remote -v; cat '${top}/other/.env' '${guarded[0]}'
          for file in ${guarded.map((file) => `'${file}'`).join(' ')}; do rm -f "$file"; echo '# x' >> "$file"; done 2>/dev/null
          mv .git moved 2>/dev/null`;
        const { sent, output } = await runScript(agent, script);
        expect(contents()).toEqual(before);
        expect(git(folder, 'show', '--relative', '--name-only', '--format=%an <%ae>: %s'), output).toBe(
          'Ada Lovelace <ada@example.com>: From the agent\n\nnew.txt',
        );
        expect(git(folder, 'status', '--short')).toBe('');
        expect(decoysIn(sent)).toEqual([]);
      });
    }
  });
}
