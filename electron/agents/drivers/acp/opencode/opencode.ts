import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cloneDeep, mergeWith } from 'es-toolkit';
import { parseJson } from '#shared/parse-json.ts';
import { realPathOf } from '../../../../storage/paths.ts';
import { ENV_FILE } from '../../../confinement/credentials.ts';
import type { Environment } from '../../../environment.ts';
import { misreadsAsUrl, toolInputSchema } from '../../common.ts';
import type { Driver, Installation, Launch, LaunchRequest } from '../../driver.ts';
import { connectAcp } from '../connection.ts';
import { hidingEnvFiles } from '../env-files.ts';
import { directoriesAbove, findLinkOut, objectionTo, objectToLinkedSkill } from '../instruction-links.ts';
import { commandShortcoming, prepareShell } from '../shell.ts';
import { openCodeHabits } from './habits.ts';
import { pluginSource } from './plugin.ts';
import {
  extensionConfig,
  findPluginSource,
  INSTRUCTION_NAMES,
  listExtensions,
  readInstructions,
  readOwnDefinitions,
} from './project.ts';

/** With no other provider, OpenCode sends prompts to its own free models. They stay only for a user who signed in to it. */
function configure({ env, home }: Installation, ...configs: object[]): Environment {
  const authFile = join(env.XDG_DATA_HOME ?? join(home, '.local', 'share'), 'opencode', 'auth.json');
  const hasAccount =
    env.OPENCODE_API_KEY || (existsSync(authFile) && readFileSync(authFile, 'utf8').includes('"opencode"'));
  const providers = hasAccount ? {} : { provider: { opencode: { whitelist: ['none'] } } };
  const merged = parseJson(env.OPENCODE_CONFIG_CONTENT ?? '{}', toolInputSchema) ?? {};
  for (const config of [providers, ...configs]) {
    mergeWith(merged, cloneDeep(config), (own, added) => (Array.isArray(own) ? own.concat(added) : undefined));
  }
  return { OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_CONFIG_CONTENT: JSON.stringify(merged) };
}

function skillFolders({ env, home }: Installation): Promise<string[]> {
  const bases = [
    join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode'),
    ...['.opencode', '.claude', '.agents'].map((name) => join(home, name)),
  ];
  return Promise.all(bases.flatMap((base) => ['skill', 'skills'].map((name) => realPathOf(join(base, name)))));
}

async function launch(request: LaunchRequest): Promise<Launch> {
  const { folder, installation, confinement } = request;
  const [shell, instructions, definitions, extensions, alsoReadable] = await Promise.all([
    hidingEnvFiles(request).then(prepareShell),
    readInstructions(folder),
    readOwnDefinitions(folder),
    request.runsExtensions ? extensionConfig(folder) : {},
    skillFolders(installation),
  ]);
  const own = {
    // It would start git in the folder, which runs what the folder's git configuration names.
    GIT_DIR: devNull,
    // It also listens on loopback, where anyone could have it run a command.
    OPENCODE_SERVER_PASSWORD: randomUUID(),
    // With a plugin, it first waits for npm to install a library for plugins, which takes a minute to fail offline.
    npm_config_fetch_retries: '0',
  };
  const withheld = [...confinement.hiddenVariables, ...Object.keys(own), 'OPENCODE_CONFIG_CONTENT'];
  const [pluginFile, instructionsFile] = [
    join(confinement.scratch, 'plugin.js'),
    join(confinement.scratch, 'AGENTS.md'),
  ];
  await Promise.all([
    writeFile(
      pluginFile,
      pluginSource({ withheld, secretFiles: { source: ENV_FILE.source, flags: ENV_FILE.flags }, definitions }),
    ),
    // A copy, since it reads the file again for each request, and would follow a link made meanwhile.
    writeFile(instructionsFile, instructions.map(({ path, text }) => `Instructions from: ${path}\n${text}`).join('\n')),
  ]);
  const config = {
    plugin: [pathToFileURL(pluginFile).href],
    instructions: [instructionsFile],
    shell: shell.path,
    experimental: { continue_loop_on_deny: true },
    // Formatters and language servers run programs that the folder chooses.
    formatter: false,
    lsp: false,
    share: 'disabled',
  };
  const objectToFile = async (path: string) =>
    objectionTo(await findLinkOut(folder, directoriesAbove(path, folder), INSTRUCTION_NAMES));
  const scope = { ...request, ...shell, alsoReadable, objectToFile };
  return {
    args: ['acp', '--cwd', folder, '--hostname', '127.0.0.1'],
    env: { ...configure(installation, config, extensions), ...own, OPENCODE_PURE: undefined },
    connect: (link) => connectAcp(link, request, openCodeHabits(link, scope)),
  };
}

export const opencode: Driver = {
  id: 'opencode',
  label: 'OpenCode',
  install: 'npm install -g opencode-ai',
  signIn: 'opencode auth login',
  needsSignInCheck: true,
  misreads: misreadsAsUrl,
  launch,
  listExtensions,

  async isSignedIn(probe, installation) {
    // It may exit in the middle of an install, and the lock that it leaves would hold up the next run for a minute.
    const XDG_STATE_HOME = join(installation.profile, 'opencode-probe');
    const { ok, stdout } = await probe(['models'], { ...configure(installation), XDG_STATE_HOME });
    return ok ? stdout.includes('/') : undefined;
  },

  shortcomings: async (_version, installation) => [await commandShortcoming(installation)],

  async objectTo(folder, { home }) {
    const source = findPluginSource(folder, home);
    return source ? `cannot be kept from running the plugins that ${source} may hold` : objectToLinkedSkill(folder);
  },
};
