import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { canRead } from '../../../confinement/reach.ts';
import { findInOrAbove, misreadsAsUrl, option } from '../../common.ts';
import type { Driver, Launch, LaunchRequest } from '../../driver.ts';
import { connectAcp } from '../connection.ts';
import { hidingEnvFiles } from '../env-files.ts';
import { objectToLinkedSkill, projectDirectories } from '../instruction-links.ts';
import { holdsHidden } from '../level.ts';
import { commandShortcoming, prepareShell } from '../shell.ts';
import { geminiHabits } from './habits.ts';
import { findLeak, safeInstructions } from './instructions.ts';
import { writePolicy } from './policy.ts';
import { writeSearchFilters } from './search.ts';
import { instructionNames, listExtensions, ownFolder } from './settings.ts';

/** It finds `bash` on the PATH for the user's hooks too, and so may the script that starts it. */
const NOT_A_COMMAND = '[ "$1" != -c ] || { [ -n "$GEMINI_PROJECT_DIR" ] && [ -z "$GEMINI_CLI_IN_SHELL" ]; }';

async function launch(request: LaunchRequest): Promise<Launch> {
  const { folder, installation, confinement, runsExtensions, extraPaths = [] } = request;
  const [shell, names] = await Promise.all([
    hidingEnvFiles(request).then((hiding) => prepareShell(hiding, NOT_A_COMMAND)),
    instructionNames(request),
  ]);
  const { PATH = '' } = installation.env;
  if (shell.path) await writeSearchFilters(dirname(shell.path), PATH);
  // Its restricted mode loads no instruction file, so the safe ones are handed to it.
  const isRestricted = (await findLeak(request, projectDirectories(folder), names)) !== undefined;
  const instructions = isRestricted && !request.resume ? await safeInstructions(folder, names) : '';
  // `session/new` reads the settings again, and the folder's own with them once it is ten seconds since the start.
  const firstSession = request.resume ? undefined : randomUUID();
  const included = [confinement.handedOver, ...extraPaths].filter(
    (path) => !path.includes(',') && canRead(path, confinement) && !holdsHidden(path, confinement),
  );
  return {
    args: [
      ...['--acp', '--skip-trust', '--approval-mode', 'default'],
      ...['--admin-policy', await writePolicy(request)],
      ...included.flatMap((path) => ['--include-directories', path]),
      ...(request.isOnlyDescribed ? ['--allowed-mcp-server-names', 'none'] : []),
      ...option('--model', request.model),
      ...option('--session-id', firstSession),
    ],
    env: {
      // With `--skip-trust`, `false` lets it work in the folder without loading the folder's hooks and MCP servers.
      GEMINI_CLI_TRUST_WORKSPACE: String(runsExtensions === true),
      ...(isRestricted && { GEMINI_RESTRICTED_MODE: 'true' }),
      GEMINI_PROJECT_DIR: undefined,
      // Its own sandbox would start it again somewhere that has none of this.
      GEMINI_SANDBOX: 'false',
      // In a terminal of its own, a command would wait for keys, and its lines would be broken at 80 columns.
      GEMINI_PTY_INFO: 'child_process',
      ...(shell.path && {
        PATH: [dirname(shell.path), PATH].join(delimiter),
        // It has each command write to a temporary file.
        TMPDIR: confinement.temporary,
      }),
    },
    connect(link) {
      const habits = geminiHabits(link, { ...request, ...shell }, { names, isRestricted, instructions });
      return connectAcp(link, request, { ...habits, firstSession, hasModel: true });
    },
  };
}

export const gemini: Driver = {
  id: 'gemini',
  label: 'Gemini CLI',
  install: 'npm install -g @google/gemini-cli',
  signIn: 'gemini',
  // Its own code, and HTTP 401 modulo 256.
  signedOutCodes: [41, 145],
  launch,
  listExtensions,

  /** It has no command for this: a way to sign in has to be named in its settings or its environment. */
  async isSignedIn(_probe, installation) {
    const folder = ownFolder(installation);
    const files = ['settings.json', '.env'].map((name) => readFile(join(folder, name), 'utf8').catch(() => ''));
    const sources = [...Object.keys(installation.env), ...(await Promise.all(files))];
    return sources.some((source) => /"selectedType"|GEMINI_API_KEY|GOOGLE_GENAI_USE_/.test(source));
  },

  shortcomings: async (_version, installation) => [
    await commandShortcoming(installation),
    'It cannot be steered, so a message waits for the end of the turn.',
    'Its subagents are off, since their calls cannot be checked against the level.',
    'It does not say when an answer was cut off at the model’s output limit.',
  ],

  misreads(folder) {
    const mark = /"|\.{3}/.exec(folder)?.[0];
    if (mark) return `refuses every file whose path holds ${mark}, as this folder's does`;
    if (tmpdir().includes(',')) return `cannot load its rules from ${tmpdir()}, whose path holds a comma`;
    return misreadsAsUrl(folder);
  },

  async objectTo(folder, { home }) {
    const file = findInOrAbove(folder, home, [join('.gemini', '.env'), '.env']);
    return file
      ? `cannot be kept from loading ${file}, which can send its key and prompts elsewhere`
      : objectToLinkedSkill(folder);
  },
};
