import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { app } from 'electron';
import { failure, messageOf, success } from '#shared/result.ts';
import { HELP, takeLaunchOptions } from './launch-options.ts';
import { type Outcome, print } from './platform/command-line/outcome.ts';

async function main(): Promise<Outcome | undefined> {
  const parsed = takeLaunchOptions(process.argv.slice(1), process.env);
  if (!parsed.ok) return parsed;
  const options = parsed.value;
  if (options.help) return success(HELP);
  if (options.version) return success(app.getVersion());

  const profile = options.profile ?? join(app.getPath('appData'), app.name);
  // The cache serves only what is loaded after it, which is why this file imports so little.
  if (!options.status) enableCompileCache(join(profile, 'chromium', 'Node Code Cache'));
  const { launch } = await import('./wiring/launch.ts');
  return launch(profile, options);
}

// Node would warn on every launch that its SQLite is experimental.
process.removeAllListeners('warning');

// Electron waits for this before it looks for a display.
const outcome = await main().catch((thrown) => failure('failed', messageOf(thrown)));
if (outcome) app.exit(print(outcome));
