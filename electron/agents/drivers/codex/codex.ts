import { join } from 'node:path';
import { ancestry, realPathOf } from '../../../storage/paths.ts';
import type { Driver, Installation } from '../driver.ts';
import { LOG_VARIABLES } from './activity.ts';
import { approvalFeatures } from './approvals.ts';
import { connectCodex } from './connection.ts';
import { readExtensions } from './extensions.ts';
import { readToml } from './project.ts';
import { approvalPolicy, type CodexRequest } from './sandbox.ts';
import { codexHome, hasCommandRules, inlineToml, type UserConfig, userConfigSchema } from './user-config.ts';

async function readOwnConfig(installation: Installation): Promise<UserConfig> {
  const file = await realPathOf(join(codexHome(installation), 'config.toml'));
  return userConfigSchema.safeParse(await readToml(file, file)).data ?? {};
}

async function settingsFor({
  folder,
  access,
  runsExtensions,
  installation,
  canConfine,
}: CodexRequest): Promise<object> {
  const extensions = runsExtensions ? await readExtensions(folder, installation.home) : undefined;
  return {
    // Leaves out the folder's settings, hooks and MCP servers. Unless told so, Codex would trust the folder for good.
    projects: Object.fromEntries(ancestry(folder).map((path) => [path, { trust_level: 'untrusted' }])),
    features: {
      ...approvalFeatures(installation),
      // A snapshot of the user's shell would bring back the variables that are kept from commands.
      shell_snapshot: false,
      // That sandbox cannot hide files.
      use_legacy_landlock: false,
      // A goal starts turns by itself, after the errand has ended.
      goals: false,
      // It would open any picture, unasked.
      ...(!canConfine && { view_image: false }),
    },
    // A login shell resets the PATH, and cannot read the user's own files that would set it again.
    allow_login_shell: false,
    ...(access !== 'network' && { web_search: 'disabled' }),
    // The key is handed over once it runs, and must not replace the user's stored sign-in.
    ...(installation.env.CODEX_API_KEY && { cli_auth_credentials_store: 'ephemeral' }),
    ...(extensions && { hooks: extensions.hooks, mcp_servers: extensions.servers }),
  };
}

const CANNOT_CONFINE =
  'On Windows, it cannot keep commands from reading your other files. It asks before each one, except at the level "Commands with network".';
const RULES_WOULD_NOT_ASK =
  'On Windows, it cannot keep commands from reading your other files, and your command rules would run some unasked. Remove its `rules` folder, choose the level "Commands with network", or choose another agent.';
const GRANTS_FOR_TURN = 'You have command rules in Codex, so what you allow it once lasts until that turn ends.';

export function codexDriver(platform = process.platform): Driver {
  const canConfine = platform !== 'win32';
  return {
    id: 'codex',
    label: 'Codex',
    install: 'npm install -g @openai/codex',
    signIn: 'codex login',
    needsSignInCheck: true,
    helperProcesses: /^codex-code-mode/,

    /** `codex login status` knows nothing of a key in the environment, nor of a provider of the user's own. */
    async isSignedIn(probe, installation) {
      const provider = (await readOwnConfig(installation)).model_provider ?? 'openai';
      return provider !== 'openai' || Boolean(installation.env.CODEX_API_KEY) || (await probe(['login', 'status'])).ok;
    },

    async shortcomings(_version, installation) {
      if (!hasCommandRules(installation)) return canConfine ? [] : [CANNOT_CONFINE];
      return [canConfine ? GRANTS_FOR_TURN : RULES_WOULD_NOT_ASK];
    },

    listExtensions: async (folder, { home }) => (await readExtensions(folder, home)).listed,

    async launch(launched) {
      const request = { ...launched, canConfine };
      if (approvalPolicy(request) === 'untrusted' && hasCommandRules(request.installation)) {
        throw new Error(`Codex was not started. ${RULES_WOULD_NOT_ASK}`);
      }
      const settings = Object.entries(await settingsFor(request));
      return {
        args: ['app-server', ...settings.flatMap(([name, value]) => ['--config', `${name}=${inlineToml(value)}`])],
        env: LOG_VARIABLES,
        connect: (link) => connectCodex(link, request),
      };
    },
  };
}
