// This runs inside OpenCode, as a plugin. ACP shows nothing of its subagents, its retries or why a reply ended, and its
// own rules follow links and let a search into `.env`. The plugin tells the app, over the same pipes as ACP.

export interface PluginSettings {
  /** Variables that commands do not get. */
  withheld: string[];
  /** Matches the names of the files that a search must leave out. */
  secretFiles: { source: string; flags: string };
  /** They come this way since it would fill `{file:…}` and `{env:…}` in anywhere in its configuration. */
  definitions: Definitions;
}

/** A folder's own skills, commands and subagents. */
export interface Definitions {
  skills: { paths: string[] };
  command: object;
  agent: object;
}

/** The app's word on a call. */
export interface Ruling {
  refusal?: string;
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

interface BusEvent {
  type: string;
  properties: {
    id: string;
    sessionID: string;
    tool?: { callID: string };
    part?: { type: string };
    status?: { type: string };
    error?: { data?: { statusCode?: number } };
  };
}

interface Host {
  client: { postSessionIdPermissionsPermissionId(reply: object): Promise<unknown> };
}

/** It is copied as text, so it can use nothing from outside itself. */
function plugin({ client }: Host, { withheld, secretFiles, definitions }: PluginSettings) {
  const secret = new RegExp(secretFiles.source, secretFiles.flags);
  const waiting = new Map<string, (ruling: Ruling) => void>();
  const allowed = new Set<string>();
  /** Where it has put outputs that were too long to show. The files beside them are from other sessions. */
  const savedOutputs = new Set<unknown>();
  const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

  const decoder = new TextDecoder();
  let unread = '';
  function hear(bytes: Uint8Array): void {
    const lines = (unread + decoder.decode(bytes, { stream: true })).split('\n');
    unread = lines.pop() ?? '';
    for (const line of waiting.size > 0 ? lines : []) {
      const { id, result } = JSON.parse(line);
      waiting.get(id)?.(result ?? { refusal: 'The call could not be checked.' });
      waiting.delete(id);
    }
  }

  function withoutSecrets(found: string): string {
    const [, ...files] = found.split(/\n(?=(?! {2}Line \d).*:\n {2}Line \d)/);
    const kept = files.filter((file) => !secret.test(/([^/\\\n]*):\n/.exec(file)?.[1] ?? ''));
    if (kept.length === files.length) return found;
    return kept.length > 0 ? `Found matches\n${kept.join('\n')}` : 'No files found';
  }

  return {
    async config(config: { permission?: object } & Partial<Definitions>) {
      config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...definitions.skills.paths] };
      config.command = { ...config.command, ...definitions.command };
      config.agent = { ...definitions.agent, ...config.agent };
      // These are refused unless the hook below has allowed the call. The user's own rules still count.
      config.permission = { bash: 'ask', edit: 'ask', webfetch: 'ask', websearch: 'ask', ...config.permission };
      send({ method: '_companion/ready', params: { commands: config.command } });
    },

    async 'tool.execute.before'({ tool, sessionID, callID }: Call, { args }: { args: Record<string, unknown> }) {
      if (tool === 'read' && savedOutputs.has(args.filePath)) return;
      const id = `companion-${crypto.randomUUID()}`;
      const { refusal } = await new Promise<Ruling>((resolve) => {
        waiting.set(id, resolve);
        // Not sooner, or it would take the first messages from under OpenCode.
        if (!process.stdin.listeners('data').includes(hear)) process.stdin.on('data', hear);
        send({ id, method: '_companion/check', params: { tool, sessionID, callID, args } });
      });
      if (refusal !== undefined) throw new Error(`Permission denied. ${refusal}`);
      allowed.add(callID);
    },

    async 'tool.execute.after'(
      { tool, callID }: Call,
      result?: { output: string; metadata?: { outputPath?: string } },
    ) {
      allowed.delete(callID);
      if (result && tool === 'grep') result.output = withoutSecrets(result.output);
      else if (result?.metadata?.outputPath) savedOutputs.add(result.metadata.outputPath);
    },

    async 'shell.env'(_call: unknown, { env }: { env: Record<string, string | undefined> }) {
      for (const name of withheld) env[name] = undefined;
    },

    async event({ event: { type, properties } }: { event: BusEvent }) {
      const { id, sessionID, tool, part, status, error } = properties;
      if (part?.type === 'step-finish') send({ method: '_companion/step', params: part });
      if (status?.type === 'retry') send({ method: '_companion/retry', params: status });
      if (error?.data?.statusCode) send({ method: '_companion/error', params: { status: error.data.statusCode } });
      if (type !== 'permission.asked') return;
      const response = allowed.has(tool?.callID ?? '') ? 'once' : 'reject';
      await client.postSessionIdPermissionsPermissionId({
        path: { id: sessionID, permissionID: id },
        body: { response },
      });
    },
  };
}

export function pluginSource(settings: PluginSettings): string {
  return `export const companion = async (host) => (${plugin})(host, ${JSON.stringify(settings)});\n`;
}
