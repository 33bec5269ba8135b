// Installs the pinned agent CLIs, and runs their tests where they can reach nothing but loopback.
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { giveUp, isRoot, runStep, runToEnd, say } from './commands.mjs';
import { cacheFolder, root } from './paths.mjs';
import { prepareMachine } from './prepare-machine.mjs';
import { ensureSystemPackages } from './system-packages.mjs';

const pins = join(root, 'test', 'agents', 'clis', 'package.json');
const folder = join(cacheFolder, 'agents');
const UNSHARE = ['--net', ...(isRoot ? [] : ['--map-root-user'])];
const WITH_LOOPBACK = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
/** The tests copy these into a scratch home, so each must be Debian's, and not a version manager's shim. */
const TOOLCHAINS = { '/usr/bin/python3': 'python3', '/usr/bin/cargo': 'cargo', '/usr/bin/go': 'golang-go' };

/** Gives the folder of their commands. */
function installAgents() {
  const installedPins = join(folder, 'installed.json');
  if (!existsSync(installedPins) || !readFileSync(installedPins).equals(readFileSync(pins))) {
    say('Installing Claude Code, Codex, Gemini CLI, OpenCode and Qwen Code (1.4 GB)…');
    mkdirSync(folder, { recursive: true });
    copyFileSync(pins, join(folder, 'package.json'));
    runStep('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund'], { cwd: folder });
    copyFileSync(pins, installedPins);
  }
  return join(folder, 'node_modules', '.bin');
}

/** Prepares what needs the network, then starts this task again in a namespace without one, where it calls `runTests`.
 * @param {() => Promise<number>} runTests @returns {Promise<number>} */
export async function withRealAgents(runTests) {
  if (process.env.COMPANION_TEST_AGENTS) return runTests();
  if (process.platform !== 'linux') giveUp('These tests need Linux, for its network namespaces.');
  const programs = { bwrap: 'bubblewrap', socat: 'socat', ss: 'iproute2', git: 'git', curl: 'curl' };
  ensureSystemPackages({ programs: { ...programs, ...TOOLCHAINS } });
  if (spawnSync('unshare', [...UNSHARE, 'true']).status !== 0) {
    giveUp('These tests need a network namespace, which `unshare --net` is not allowed to make here.');
  }
  const { displayEnv } = await prepareMachine({ needsDisplay: true });
  const env = { ...process.env, ...displayEnv, COMPANION_TEST_AGENTS: installAgents() };
  return runToEnd('unshare', [...UNSHARE, ...WITH_LOOPBACK, process.execPath, ...process.argv.slice(1)], { env });
}
