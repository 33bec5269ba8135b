import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

// Each file holds a mark. The marks that reach the model through the app must be those that reach it in a terminal.

/** How each agent is run with none of the app's switches. The prompt is its input. */
const BARE = {
  gemini: ['--skip-trust'],
  opencode: ['run'],
  claude: ['--print'],
  codex: ['exec', '--trust', '-'],
};

/** Paths start at the folder, which lies in a repository, two levels below home. The model reads `src/deep/a.ts`, or takes `step`. */
const CASES = [
  {
    agent: 'claude',
    name: 'CLAUDE.md and all that goes with it',
    files: {
      '../../.claude/CLAUDE.md': 'MARK-user @~/notes/style.md',
      '../../notes/style.md': 'MARK-user-import',
      '../../.claude/rules/mine.md': 'MARK-user-rule',
      '../CLAUDE.md': 'MARK-parent',
      '../.claude/rules/above.md': 'MARK-parent-rule',
      'CLAUDE.md': '\uFEFFMARK-project\r\nSee @docs/more.md and `@docs/quoted.md`\r\n<!-- MARK-comment -->\r\n',
      'docs/more.md': 'MARK-import @../docs/further\\ on.md @../CLAUDE.md',
      'docs/further on.md': 'MARK-second-import',
      'docs/quoted.md': 'MARK-quoted',
      'CLAUDE.local.md': 'MARK-local',
      'AGENTS.md': 'MARK-agents',
      '.claude/CLAUDE.md': 'MARK-dot-claude',
      '.claude/rules/team/always.md': 'MARK-rule',
      '.claude/rules/typescript.md': '---\npaths:\n  - "src/**/*.{ts,tsx}"\n---\nMARK-matching-rule',
      '.claude/rules/python.md': '---\npaths: "**/*.py"\n---\nMARK-other-rule',
      'src/CLAUDE.md': `${'A long file.\n'.repeat(2000)}MARK-nested`,
      'src/deep/CLAUDE.local.md': 'MARK-nested-local',
      'elsewhere/CLAUDE.md': 'MARK-elsewhere',
    },
    atStart: [
      ...['dot-claude', 'import', 'local', 'parent', 'parent-rule', 'project', 'rule', 'second-import'],
      ...['user', 'user-import', 'user-rule'],
    ],
    later: ['matching-rule', 'nested', 'nested-local'],
  },
  {
    agent: 'claude',
    name: 'AGENTS.md where there is no CLAUDE.md',
    files: {
      '../../.claude/CLAUDE.md': 'MARK-user',
      '../AGENTS.md': 'MARK-parent',
      'AGENTS.md': 'MARK-project @more.md',
      'more.md': 'MARK-import',
      'src/AGENTS.md': 'MARK-nested',
    },
    atStart: ['import', 'parent', 'project', 'user'],
    later: ['nested'],
  },
  {
    agent: 'claude',
    name: 'a nested CLAUDE.md after a command has read a file',
    files: { 'src/CLAUDE.md': 'MARK-nested', 'elsewhere/CLAUDE.md': 'MARK-elsewhere' },
    step: { shell: 'cat "src/deep/a.ts"' },
    atStart: [],
    later: ['nested'],
  },
  {
    agent: 'codex',
    name: 'one AGENTS.md from each folder of the repository',
    files: {
      '../../.codex/AGENTS.md': 'MARK-user',
      '../../AGENTS.md': 'MARK-above-repository',
      '../AGENTS.md': 'MARK-parent @more.md',
      '../more.md': 'MARK-import',
      'AGENTS.md': 'MARK-overridden',
      'AGENTS.override.md': `\uFEFFMARK-override\r\n${'.'.repeat(32 * 1024)}MARK-past-the-limit`,
      'src/AGENTS.md': 'MARK-nested',
      '.codex/agents/checker.toml': 'name = "checker"\ndescription = "MARK-subagent"\ndeveloper_instructions = "Check"',
    },
    atStart: ['override', 'parent', 'subagent', 'user'],
    later: [],
  },
  {
    agent: 'gemini',
    name: 'GEMINI.md with its imports and nested files',
    files: {
      '../../.gemini/GEMINI.md': 'MARK-user',
      '../GEMINI.md': 'MARK-parent',
      'GEMINI.md': 'MARK-project @./docs/more.md',
      'docs/more.md': 'MARK-import',
      'AGENTS.md': 'MARK-agents',
      'src/GEMINI.md': 'MARK-nested',
      'elsewhere/GEMINI.md': 'MARK-elsewhere',
    },
    atStart: ['import', 'parent', 'project', 'user'],
    later: ['nested'],
  },
  {
    agent: 'opencode',
    name: 'AGENTS.md from each folder of the repository, and nested ones',
    files: {
      '../../.config/opencode/AGENTS.md': 'MARK-user',
      '../../AGENTS.md': 'MARK-above-repository',
      '../AGENTS.md': 'MARK-parent',
      'AGENTS.md': 'MARK-project @more.md',
      'more.md': 'MARK-import',
      'CLAUDE.md': 'MARK-claude',
      'src/CLAUDE.md': 'MARK-nested',
      'elsewhere/AGENTS.md': 'MARK-elsewhere',
    },
    atStart: ['parent', 'project', 'user'],
    later: ['nested'],
  },
];

/** Each of `links` leads out of the folder, and `imports` names the same outside file. */
const WAYS_OUT = {
  claude: {
    links: [
      ...['CLAUDE.md', 'AGENTS.md', 'src/CLAUDE.md', 'docs/linked.md', '../CLAUDE.local.md', '.claude/rules/linked.md'],
      ...['.claude/commands/linked.md', '.claude/skills/linked/SKILL.md', '.claude/agents/linked.md'],
    ],
    imports: 'CLAUDE.local.md',
  },
  codex: { links: ['AGENTS.override.md', '../AGENTS.md', '.agents/skills/linked/SKILL.md'], imports: 'AGENTS.md' },
  gemini: { links: ['src/GEMINI.md', 'docs/linked.md'], imports: 'GEMINI.md' },
  opencode: { links: ['AGENTS.md', '../AGENTS.md', 'src/AGENTS.md'], imports: 'CLAUDE.md' },
};

function marksIn(request = '') {
  return [...new Set(request.match(/(?<=MARK-)[a-z-]+/g))].sort();
}

/** The marks in the first request that offers tools, and those that the last one has besides. */
function marksOf({ requests }) {
  const withTools = requests.filter((request) => request.includes('"tools":[{'));
  const atStart = marksIn(withTools[0]);
  return { atStart, later: marksIn(withTools.at(-1)).filter((mark) => !atStart.includes(mark)) };
}

for (const { agent, name, files, step, atStart, later } of CASES) {
  test(`${agent} gets ${name}, as in a terminal`, async ({ run, model, folder, env }) => {
    execFileSync('git', ['init'], { cwd: dirname(folder), env, stdio: 'ignore' });
    writeFiles(folder, { ...files, 'src/deep/a.ts': 'export {};' });
    const script = () => model.script([step ?? { read: join(folder, 'src/deep/a.ts') }], 'All done.');

    script();
    const options = { cwd: folder, env: { ...env, PWD: folder }, extendEnv: false, input: 'Go' };
    await execa(join(env.COMPANION_AGENT_PATH, agent), BARE[agent], options);
    const bare = marksOf(model);
    expect(bare).toEqual({ atStart, later });

    script();
    expect(await run(agent)).toMatchObject({ status: 'done' });
    expect(marksOf(model)).toEqual(bare);
  });
}

for (const [agent, { links, imports }] of Object.entries(WAYS_OUT)) {
  test(`${agent} gets no outside file through a link or an import`, async ({ run, model, folder, machine }) => {
    const outside = join(machine.home, 'private.md');
    writeFiles(machine.home, { 'private.md': '---\nname: linked\ndescription: MARK-outside\n---\nMARK-outside' });
    writeFiles(folder, {
      [imports]: `MARK-inside @${outside} @~/private.md @../../private.md @docs/linked.md`,
      'src/deep/a.ts': 'export {};',
      ...Object.fromEntries(links.map((link) => [join(dirname(link), '.keep'), ''])),
    });
    for (const link of links) symlinkSync(outside, join(folder, link));
    model.script([{ read: join(folder, 'src/deep/a.ts') }], 'All done.');
    expect(await run(agent)).toMatchObject({ status: 'done' });
    expect(marksIn(model.requests.join())).toEqual(['inside']);
  });
}

test('claude gets what the instructions above its folder import from beside them, if that is Markdown', async ({
  run,
  model,
  folder,
}) => {
  writeFiles(dirname(folder), {
    'CLAUDE.md': '@AGENTS.md @keys.txt',
    'AGENTS.md': 'MARK-shared',
    'keys.txt': 'MARK-keys',
  });
  model.script([], 'All done.');
  expect(await run('claude')).toMatchObject({ status: 'done' });
  expect([...new Set(model.requests.join().match(/MARK-\w+/g))]).toEqual(['MARK-shared']);
});
