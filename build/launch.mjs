import { isRoot, runToEnd } from './commands.mjs';
import { hasDisplay } from './display.mjs';
import { root } from './paths.mjs';
import { prepareMachine } from './prepare-machine.mjs';

/** These print and exit before Chromium looks for a display. */
const NEEDS_NO_DISPLAY = ['--help', '-h', '--version', '--status'];

/** The command that starts the bundled app on this machine.
 * @param {string[]} args @returns {Promise<[program: string, args: string[], options: import('node:child_process').SpawnOptions]>} */
export async function appCommand(args) {
  const needsDisplay = !args.some((argument) => NEEDS_NO_DISPLAY.includes(argument));
  const { runtime, virtual, displayEnv } = await prepareMachine({ needsDisplay });
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env;
  const env = { ...inherited, ...displayEnv, ...(virtual && { COMPANION_VIRTUAL_DISPLAY: '1' }) };
  // Chromium will not start as root with its sandbox. A virtual display has no GPU, and no desktop for it to log about.
  const switches = [...(isRoot ? ['--no-sandbox'] : []), ...(hasDisplay ? [] : ['--disable-gpu', '--log-level=3'])];
  // npm runs scripts in the project's folder, but a relative path means the folder that the user is in.
  const cwd = process.env.npm_package_json?.startsWith(root) ? process.env.INIT_CWD : undefined;
  return [runtime.executable, [root, ...switches, ...args], { env, cwd }];
}

/** @param {string[]} args */
export async function launch(args) {
  return runToEnd(...(await appCommand(args)));
}
