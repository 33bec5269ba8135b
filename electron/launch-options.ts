import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { failure, type Result, success } from '#shared/result.ts';

export const HELP = `Usage: worklyn-companion [options]

  --profile DIR   Keep all state in DIR. A second launch of a profile shows its window
  --hidden        Start in the tray
  --local         Open the local workspace, with no set-up screen
  --status        Print the running instance's state as JSON; exit 1 if none runs
  --export FILE   Write every atom that you can browse, one JSON object a line
  --doctor        Check the server, clock, streams, agents, keyring and disk
  --allow-http    Let WORKLYN_URL and IRENE_URL be plain HTTP off this computer
  --help          Show this text
  --version       Show the version

Chromium's own switches, such as --remote-debugging-port, pass through.

Variables:
  WORKLYN_URL, WORKLYN_TOKEN, WORKLYN_APP_ID   Connect to this server. The token is never stored
  IRENE_URL, IRENE_KEY                         Likewise for an Irene agent
  COMPANION_AGENT_PATH                         Look for agent CLIs in these folders only`;

export interface LaunchOptions {
  profile: string | undefined;
  exportFile: string | undefined;
  hidden: boolean;
  local: boolean;
  status: boolean;
  doctor: boolean;
  help: boolean;
  version: boolean;
  /** Nobody can see the window or a dialog, so the terminal is told instead. */
  headless: boolean;
  worklyn: { url: string; token: string; appId: string; allowPlainHttp: boolean } | undefined;
  irene: { url: string; key: string; allowPlainHttp: boolean } | undefined;
}

const flag = { type: 'boolean' } as const;
const options = {
  profile: { type: 'string' },
  export: { type: 'string' },
  hidden: flag,
  local: flag,
  status: flag,
  doctor: flag,
  'allow-http': flag,
  help: { ...flag, short: 'h' },
  version: flag,
} as const;

/** Takes the credentials out of `env` as well, so that no child process inherits them. */
export function takeLaunchOptions(args: string[], env: NodeJS.ProcessEnv): Result<LaunchOptions> {
  const { values } = parseArgs({ args, options, strict: false });
  for (const name of ['profile', 'export'] as const) {
    const value = values[name];
    if (value === true || value === '' || String(value).startsWith('--'))
      return failure('invalid', `--${name} needs a path.`);
  }
  const path = (value: unknown): string | undefined => (typeof value === 'string' ? resolve(value) : undefined);
  const take = (name: string): string => {
    const value = env[name]?.trim() ?? '';
    delete env[name];
    return value;
  };
  const allowPlainHttp = Boolean(values['allow-http']);
  const worklyn = {
    url: take('WORKLYN_URL'),
    token: take('WORKLYN_TOKEN'),
    appId: take('WORKLYN_APP_ID'),
    allowPlainHttp,
  };
  const irene = { url: take('IRENE_URL'), key: take('IRENE_KEY'), allowPlainHttp };
  if (Boolean(worklyn.url) !== Boolean(worklyn.token)) {
    return failure('invalid', 'WORKLYN_URL and WORKLYN_TOKEN must be set together.');
  }
  return success({
    profile: path(values.profile),
    exportFile: path(values.export),
    hidden: Boolean(values.hidden),
    local: Boolean(values.local),
    status: Boolean(values.status),
    doctor: Boolean(values.doctor),
    help: Boolean(values.help),
    version: Boolean(values.version),
    headless: Boolean(take('COMPANION_VIRTUAL_DISPLAY')),
    worklyn: worklyn.url ? worklyn : undefined,
    irene: irene.url ? irene : undefined,
  });
}
