import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../discovery/environment.ts';
import type { AgentSetup } from '../turn.ts';

const TOOLCHAINS = ['.nvm', '.pyenv', '.rustup', '.cargo/bin', '.cargo/registry', 'go/pkg/mod'];
const CREDENTIAL_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;

/**
 * What an agent's commands may reach, worked out once. Each driver says it in the words of its agent's sandbox.
 * Every path is real and exists. Where two lists cover a path, the longer entry decides.
 */
export interface Confinement {
  /** The user's own places. The rest of the system can be read. */
  hidden: string[];
  /** The folder, toolchains, and the rest that can be read even inside a hidden place. */
  readable: string[];
  /** The folder, unless it is read only, and `temporary`. */
  writable: string[];
  /** Kept from being written, even inside a writable place. */
  readOnly: string[];
  /** The agent itself may need these, but its commands never get them. */
  hiddenVariables: string[];
  /** Variables that commands need in order to work in here. */
  env: Environment;
  /** Holds `handedOver` and `temporary`, and is removed with the agent's process. A driver may keep files in it. */
  scratch: string;
  /** For files that the app gives the agent to read. */
  handedOver: string;
  temporary: string;
}

export async function confine(
  { folder, access, extraPaths = [], extraVariables = [] }: AgentSetup,
  { home, profile, env }: { home: string; profile: string; env: Environment },
): Promise<Confinement> {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'companion-')));
  const [handedOver, temporary] = [join(scratch, 'given'), join(scratch, 'tmp')];
  await Promise.all([mkdir(handedOver), mkdir(temporary)]);
  const toolchains = TOOLCHAINS.map((name) => join(home, name)).filter((path) => existsSync(path));
  return {
    hidden: [home, profile],
    readable: [folder, handedOver, temporary, ...toolchains, ...extraPaths],
    writable: access === 'readOnly' ? [temporary] : [folder, temporary],
    readOnly: [],
    hiddenVariables: Object.keys(env).filter((name) => CREDENTIAL_NAME.test(name) && !extraVariables.includes(name)),
    env: {},
    scratch,
    handedOver,
    temporary,
  };
}
