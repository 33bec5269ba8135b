import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mergeWith, uniq } from 'es-toolkit';
import { isWithin } from '../../../storage/paths.ts';
import { credentialFilesIn, findCredentialVariables } from '../../confinement/credentials.ts';
import { option } from '../common.ts';
import type { Launch, LaunchRequest } from '../driver.ts';
import { connectClaude } from './connection.ts';
import { readServers } from './extensions.ts';
import { readInstructions } from './instructions.ts';
import { writePlugins } from './plugins.ts';
import { commandPrelude, hasSandbox, sandboxSettings, tidierOf } from './sandbox.ts';
import { readFolderSettings, readRule, readUserSettings, rulesOf, type Settings } from './settings.ts';
import { HOW_TO_ASK } from './write-grants.ts';

/** The rest outlive a turn (schedules, monitors, workflows), or leave the folder (worktrees, other sessions, plan files). */
const TOOLS = [
  ...['Read', 'Glob', 'Grep', 'Write', 'Edit', 'NotebookEdit', 'Bash', 'PowerShell', 'WebFetch', 'WebSearch'],
  ...['Task', 'Skill', 'AskUserQuestion', 'TodoWrite', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate'],
  ...['ToolSearch', 'ListMcpResourcesTool', 'ReadMcpResourceTool'],
];
const COMMAND_TIMEOUT_MS = 600_000;

function noteOnLevel({ access }: LaunchRequest, isSandboxed: boolean): string {
  if (access === 'readOnly')
    return 'This turn is read only. Investigate, change nothing, and answer or propose a plan.';
  return isSandboxed ? HOW_TO_ASK : '';
}

/** The imports are already there. One that Claude Code followed again could lead outside. */
function escapeImports(text: string): string {
  return text.replace(/(?<![\w\\])@(?=[/~]|[a-z]:|(?:\\ |\S)*\.\.)/gi, '\\@');
}

function joinHooks(all: Settings[]): Settings['hooks'] {
  const append = (some: unknown[] = [], more: unknown[]): unknown[] => [...some, ...more];
  return all.reduce((joined, { hooks }) => mergeWith(joined, hooks, append), {});
}

export async function launchClaude(asked: LaunchRequest): Promise<Launch> {
  const { folder, installation, runsExtensions, extraVariables = [] } = asked;
  const own = join(asked.confinement.scratch, 'claude');
  const instructionsFolder = join(asked.confinement.scratch, 'instructions');
  const [user, folders, definitions, servers] = await Promise.all([
    readUserSettings(installation),
    readFolderSettings(folder, installation),
    writePlugins(own, folder, installation),
    runsExtensions ? readServers(folder, installation) : [],
    mkdir(own, { recursive: true }),
    mkdir(instructionsFolder),
  ]);
  const files = [user, ...folders];
  const excluded = files.flatMap(({ settings }) => settings.claudeMdExcludes);
  const instructions = await readInstructions(folder, installation, excluded);

  const inSettings = findCredentialVariables(user.settings.env).filter((name) => !extraVariables.includes(name));
  const confinement = {
    ...asked.confinement,
    hidden: [
      ...asked.confinement.hidden,
      ...credentialFilesIn(definitions.readable.filter((path) => !isWithin(path, asked.folder))),
    ],
    readable: [...asked.confinement.readable, ...definitions.readable, instructionsFolder],
    readOnly: [...asked.confinement.readOnly, instructionsFolder],
    hiddenVariables: uniq([...asked.confinement.hiddenVariables, ...inSettings]),
  };
  const request = { ...asked, confinement };
  const isSandboxed = hasSandbox(installation);
  const tidier = tidierOf(folder);
  const sandboxWith = (granted?: string[]): object => sandboxSettings(request, user.settings.sandbox, granted);

  const env = {
    CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
    // Or a slow command is moved to the background, where it dies with the turn that promised to report on it.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_TMPDIR: confinement.temporary,
    // Commands reach its proxy through a socket in here, and the usual temporary folder is hidden from them.
    TMPDIR: confinement.temporary,
    CLAUDE_ENV_FILE: join(own, 'prelude.sh'),
  };
  // A `deny` rule keeps a file out of searches too, but it has no exceptions.
  const closed = confinement.hidden.filter(
    (path) => ![own, ...confinement.readable].some((open) => isWithin(open, path)),
  );
  const searched = closed.filter((path) => confinement.readable.some((open) => isWithin(path, open)));
  const settings = {
    ...user.settings,
    env: { ...user.settings.env, ...env },
    hooks: joinHooks((runsExtensions ? files : [user]).map((file) => file.settings)),
    ...(asked.isOnlyDescribed && { disableAllHooks: true }),
    disableSkillShellExecution: true,
    permissions: {
      deny: [...rulesOf(files, 'deny'), ...searched.map(readRule)],
      // The app decides before these are read. They cover what Claude Code does of itself, with no tool call.
      ask: [...rulesOf(files, 'ask'), ...(isSandboxed ? [] : ['Bash', 'PowerShell'])],
    },
    sandbox: isSandboxed ? sandboxWith() : { enabled: false },
  };
  const mcpServers = Object.fromEntries(servers.map(({ name, config }) => [name, config]));
  const startingText = `${noteOnLevel(request, isSandboxed)}\n\n${escapeImports(instructions.atStart)}`;
  await Promise.all([
    writeFile(join(own, 'settings.json'), JSON.stringify(settings)),
    writeFile(join(own, 'servers.json'), JSON.stringify({ mcpServers })),
    writeFile(env.CLAUDE_ENV_FILE, await commandPrelude(request, isSandboxed)),
    writeFile(join(instructionsFolder, 'CLAUDE.md'), startingText),
  ]);

  return {
    args: [
      ...['--print', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
      ...['--include-partial-messages', '--permission-prompt-tool', 'stdio', '--permission-mode', 'acceptEdits'],
      // The folder's settings can run code, and the user's can widen the sandbox. Neither is read, but for our copy.
      ...['--setting-sources=', '--settings', join(own, 'settings.json'), '--strict-mcp-config'],
      ...(servers.length > 0 ? ['--mcp-config', join(own, 'servers.json')] : []),
      ...['--add-dir', instructionsFolder, ...definitions.plugins.flatMap((plugin) => ['--plugin-dir', plugin])],
      ...['--tools', TOOLS.join(','), ...option('--model', request.model), ...option('--resume', request.resume)],
    ],
    env: { ...env, BASH_DEFAULT_TIMEOUT_MS: installation.env.BASH_DEFAULT_TIMEOUT_MS ?? String(COMMAND_TIMEOUT_MS) },
    tidyUp: tidier.afterExit,
    connect: (link) =>
      connectClaude(link, {
        ...request,
        instructions,
        tidyUp: tidier.afterTurn,
        sandboxWith: isSandboxed ? sandboxWith : undefined,
      }),
  };
}
