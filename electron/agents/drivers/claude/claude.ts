import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import type { Driver } from '../driver.ts';

const TESTED_VERSION = '2.1.358';

function noSandbox(): string {
  const why = process.platform === 'linux' ? 'until `bwrap` and `socat` are installed' : 'on this system';
  return `Its commands cannot be confined ${why}. At the default level each one asks first; with network they run unconfined.`;
}

/** The rest is loaded late, to keep it off the app's start-up path. */
export const claude: Driver = {
  id: 'claude',
  label: 'Claude Code',
  install: 'npm install -g @anthropic-ai/claude-code',
  signIn: 'claude auth login',
  // The bridge from its sandbox to its proxy.
  helperProcesses: /^socat$/,

  async isSignedIn(probe) {
    const { stdout } = await probe(['auth', 'status']);
    return parseJson(stdout, z.object({ loggedIn: z.boolean() }))?.loggedIn;
  },

  async shortcomings(version, installation) {
    const { hasSandbox } = await import('./sandbox.ts');
    const isOlder = version && version.localeCompare(TESTED_VERSION, 'en', { numeric: true }) < 0;
    const older = `This version is older than ${TESTED_VERSION}. If it does not confirm its sandbox, each command asks first, and it may not take a message during a turn. Run \`claude update\`.`;
    return [...(hasSandbox(installation) ? [] : [noSandbox()]), ...(isOlder ? [older] : [])];
  },

  listExtensions: async (...where) => (await import('./extensions.ts')).listExtensions(...where),
  launch: async (request) => (await import('./launch.ts')).launchClaude(request),
};
