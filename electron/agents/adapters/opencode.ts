import { existsSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { toMerged } from 'es-toolkit';
import { z } from 'zod';
import type { AccessLevel } from '#shared/agents/agent.ts';
import { parseJson } from '#shared/parse-json.ts';
import type { Environment } from '../discovery/environment.ts';
import { findWayOut } from '../inside-folder.ts';
import {
  type Adapter,
  findInOrAbove,
  type Installation,
  misreadsAsUrl,
  option,
  type Progress,
  toolInputSchema,
} from './adapter.ts';

const sessionID = z.string();
const toolStateSchema = z.object({
  input: toolInputSchema,
  output: z.string().catch(''),
  error: z.string().optional(),
});
const tokensSchema = z.object({ input: z.number(), output: z.number() }).catch({ input: 0, output: 0 });
const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step_start'), sessionID }),
  z.object({ type: z.enum(['text', 'reasoning']), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), callID: z.string(), state: toolStateSchema }),
  }),
  z.object({ type: z.literal('step_finish'), part: z.object({ reason: z.string(), tokens: tokensSchema }) }),
  z.object({
    type: z.literal('error'),
    error: z.object({
      name: z.string().catch(''),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).catch({}),
    }),
  }),
]);

const REFUSAL = /rule which prevents you|rejected permission|unavailable tool/;

function readTool(id: string, tool: string, state: z.infer<typeof toolStateSchema>, progress: Progress): void {
  // A call to a tool that was taken away is reported as a call to one named `invalid`.
  const isInvalid = tool === 'invalid';
  const error = isInvalid ? state.output : state.error;
  progress.toolCall(
    isInvalid ? { id, name: String(state.input.tool), input: {} } : { id, name: tool, input: state.input },
  );
  progress.toolResult(id, error ?? state.output, error !== undefined);
  if (error && REFUSAL.test(error)) progress.deny(id);
}

function read(text: string, progress: Progress): void {
  const line = parseJson(text, lineSchema);
  switch (line?.type) {
    case 'step_start':
      progress.goOn();
      progress.session(line.sessionID);
      break;
    case 'text':
      progress.goOn();
      progress.say(line.part.text);
      break;
    case 'reasoning':
      progress.think(line.part.text);
      break;
    case 'tool_use':
      readTool(line.part.callID, line.part.tool, line.part.state, progress);
      break;
    case 'step_finish':
      progress.countTokens(line.part.tokens);
      if (line.part.reason === 'stop') progress.succeed();
      break;
    case 'error': {
      const { message = line.error.name, statusCode } = line.error.data;
      progress.fail(statusCode ? `${message} (${statusCode})` : message);
      break;
    }
  }
}

const PROJECT_CONFIG = ['.opencode', 'opencode.json', 'opencode.jsonc'];

/** The last rule that matches wins. The first one also denies paths outside the folder. */
function permissionsFor(access: AccessLevel): object {
  const runnable = { '*.git': 'deny', '*.git/*': 'deny', '*.opencode/*': 'deny', '*opencode.json*': 'deny' };
  const reaching = access === 'network' ? 'allow' : 'deny';
  return {
    '*': 'deny',
    // A plain `allow` would outrank OpenCode's own guard on these files.
    read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny', '*.env.example': 'allow' },
    ...{ glob: 'allow', grep: 'allow', todowrite: 'allow' },
    ...{ bash: reaching, webfetch: reaching, websearch: reaching },
    edit: access === 'readOnly' ? 'deny' : { '*': 'allow', ...runnable },
  };
}

/** With no other provider, OpenCode sends prompts to its own free models. They stay only for a user who signed in to it. */
function configure({ env, home }: Installation, config: object): Environment {
  const authFile = join(env.XDG_DATA_HOME ?? join(home, '.local', 'share'), 'opencode', 'auth.json');
  const hasAccount =
    env.OPENCODE_API_KEY || (existsSync(authFile) && readFileSync(authFile, 'utf8').includes('"opencode"'));
  const own = parseJson(env.OPENCODE_CONFIG_CONTENT ?? '{}', toolInputSchema) ?? {};
  const providers = hasAccount ? {} : { provider: { opencode: { whitelist: ['none'] } } };
  return {
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_CONFIG_CONTENT: JSON.stringify(toMerged(own, { ...providers, ...config })),
  };
}

export const opencode: Adapter = {
  id: 'opencode',
  label: 'OpenCode',
  install: 'npm install -g opencode-ai',
  signIn: 'opencode auth login',
  needsSignInCheck: true,
  misreads: misreadsAsUrl,

  async isSignedIn(probe, installation) {
    const { ok, stdout } = await probe(['models'], configure(installation, {}));
    return ok ? stdout.includes('/') : undefined;
  },

  async objectTo(folder, { home }) {
    const config = findInOrAbove(folder, home, PROJECT_CONFIG);
    if (config) return `cannot be kept from running the plugins that ${config} may hold`;
    const link = await findWayOut(folder);
    return link && `would follow the link ${link} out of the folder`;
  },

  launch: (turn, installation) => ({
    args: [
      ...['run', '--format', 'json', '--dir', turn.folder, '--agent', 'companion'],
      ...option('--model', turn.model),
      ...option('--session', turn.resume),
    ],
    env: {
      ...configure(installation, {
        // An agent's own rules come after the user's, and so outrank them.
        agent: { companion: { mode: 'primary', permission: permissionsFor(turn.access) } },
        // Formatters and language servers run programs that the folder chooses.
        formatter: false,
        lsp: false,
        share: 'disabled',
      }),
      // Its boundary is the enclosing git repository when it sees one. Only commands have a use for that.
      ...(turn.access === 'network' ? {} : { GIT_DIR: devNull }),
    },
    input: turn.prompt,
    // Summing up a full context prints just what a final answer does.
    outlivesResults: true,
    read,
  }),
};
