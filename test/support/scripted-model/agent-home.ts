import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function writeFiles(folder: string, files: Record<string, string | object>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/** Sets all four agents up in a scratch `home` to use the model at `url`, and gives the variables that they need. */
export function pointAgentsAt(url: string, home: string): Record<string, string> {
  writeFiles(home, {
    '.codex/config.toml': `model_provider = "scripted"
model = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
wire_api = "responses"
stream_max_retries = 0
`,
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-scripted' },
      privacy: { usageStatisticsEnabled: false },
    },
    // As after its first start. Or it would try to install this each time, and a killed try holds up the next.
    '.config/opencode/node_modules/.keep': '',
    '.config/opencode/package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
    '.config/opencode/opencode.json': {
      model: 'scripted/first',
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: 'scripted' },
          models: {
            first: {
              limit: { context: 100_000, output: 1000 },
              modalities: { input: ['text', 'image'], output: ['text'] },
            },
            second: {},
          },
        },
      },
    },
  });
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'scripted',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
  };
}
