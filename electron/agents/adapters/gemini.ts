import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { z } from 'zod';
import type { AccessLevel } from '#shared/agents/agent.ts';
import { parseJson } from '#shared/parse-json.ts';
import {
  type Adapter,
  findInOrAbove,
  type Launch,
  misreadsAsUrl,
  option,
  tokensSchema,
  toolInputSchema,
} from './adapter.ts';

const errorSchema = z.object({ type: z.string().catch(''), message: z.string() }).optional();
const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string() }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_id: z.string(), tool_name: z.string(), parameters: toolInputSchema }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), output: z.string().catch(''), error: errorSchema }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('result'), status: z.string(), error: errorSchema, stats: tokensSchema }),
]);

const REFUSAL = /tool_not_registered|policy_violation|not.in.workspace/i;

/** A turn that it ends for this reason still has the result `success`. */
const LOOP = /^loop detected/i;

function createReader(): Launch['read'] {
  // A result does not repeat why the turn was cut short.
  let cause = '';
  return (text, progress) => {
    const line = parseJson(text, lineSchema);
    switch (line?.type) {
      case 'init':
        progress.session(line.session_id);
        break;
      case 'message':
        progress.sayMore(line.content);
        break;
      case 'tool_use':
        progress.toolCall({ id: line.tool_id, name: line.tool_name, input: line.parameters });
        break;
      case 'tool_result':
        if (line.error && REFUSAL.test(`${line.error.type} ${line.error.message}`)) progress.deny(line.tool_id);
        progress.toolResult(line.tool_id, line.output, line.error !== undefined);
        break;
      case 'error':
        cause = line.message;
        break;
      case 'result':
        progress.countTokens(line.stats);
        if (line.status === 'success' && !LOOP.test(cause)) progress.succeed();
        else progress.fail(line.error?.message ?? cause);
    }
  };
}

const REACHING_TOOLS = ['run_shell_command', 'web_fetch', 'google_web_search'];
const EDITING_TOOLS = ['write_file', 'replace'];

/** No flag removes the web tools, and the user's own rules may allow commands. An administrator's rule outranks both. */
function writePolicy(access: AccessLevel, profile: string): string {
  const file = join(profile, `gemini-${access}.toml`);
  const tools = access === 'readOnly' ? [...REACHING_TOOLS, ...EDITING_TOOLS] : REACHING_TOOLS;
  const decision = access === 'network' ? 'allow' : 'deny';
  const policy = `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "${decision}"\npriority = 900\n`;
  writeFileSync(file, policy, { mode: 0o600, fsync: false });
  return file;
}

export const gemini: Adapter = {
  id: 'gemini',
  label: 'Gemini CLI',
  install: 'npm install -g @google/gemini-cli',
  signIn: 'gemini',
  // Its own code, and HTTP 401 modulo 256.
  signedOutCodes: [41, 145],

  /** It has no command for this: a way to sign in has to be named in its settings or its environment. */
  async isSignedIn(_probe, { env, home }) {
    const folder = join(env.GEMINI_CLI_HOME ?? home, '.gemini');
    const files = ['settings.json', '.env'].map((name) => readFile(join(folder, name), 'utf8').catch(() => ''));
    const sources = [...Object.keys(env), ...(await Promise.all(files))];
    return sources.some((source) => /"selectedType"|GEMINI_API_KEY|GOOGLE_GENAI_USE_/.test(source));
  },

  misreads(folder, { profile }) {
    const mark = /"|\.{3}/.exec(folder)?.[0];
    if (mark) return `refuses every file whose path holds ${mark}, as this folder's does`;
    if (profile.includes(',')) return `cannot load its rules from ${profile}, whose path holds a comma`;
    return misreadsAsUrl(folder);
  },

  async objectTo(folder, { home }) {
    const file = findInOrAbove(folder, home, [join('.gemini', '.env'), '.env']);
    return file && `cannot be kept from loading ${file}, which can send its key and prompts elsewhere`;
  },

  launch: ({ prompt, access, model, resume }, { profile }) => ({
    args: [
      ...['--output-format', 'stream-json', '--skip-trust', '--admin-policy', writePolicy(access, profile)],
      ...['--approval-mode', access === 'readOnly' ? 'default' : 'auto_edit'],
      ...option('--model', model),
      ...option('--resume', resume),
    ],
    // With `--skip-trust`, this lets it work in the folder without loading the folder's hooks and MCP servers.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'false' },
    input: prompt,
    read: createReader(),
  }),
};
