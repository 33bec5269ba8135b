// What the `npm run` scripts do. Each task sets up what it needs, so each works alone in a fresh clone.
import { join } from 'node:path';
import { withRealAgents } from './agent-clis.mjs';
import { bundle } from './bundle.mjs';
import { giveUp, runToEnd, say } from './commands.mjs';
import { ensureDependencies } from './dependencies.mjs';
import { findFolderCycles } from './folder-order.mjs';
import { launch } from './launch.mjs';
import { root } from './paths.mjs';
import { prepareMachine } from './prepare-machine.mjs';

/** @typedef {(args: string[]) => Promise<number>} Task */

/** @param {string} script @param {string[]} args @param {NodeJS.ProcessEnv} [env] */
const runTool = (script, args, env) =>
  runToEnd(process.execPath, [join(root, 'node_modules', script), ...args], { cwd: root, env });

/** @param {(() => Promise<number>)[]} steps */
async function untilFailure(steps) {
  for (const step of steps) {
    const code = await step();
    if (code !== 0) return code;
  }
  return 0;
}

/** @type {Promise<NodeJS.ProcessEnv & { COMPANION_ELECTRON: string }> | undefined} */
let prepared;

/** Bundles the app once, and gives the environment in which tests can launch it. */
function testEnvironment() {
  prepared ??= Promise.all([prepareMachine({ needsDisplay: true }), bundle()]).then(([{ runtime, displayEnv }]) => ({
    ...process.env,
    ...displayEnv,
    COMPANION_ELECTRON: runtime.executable,
  }));
  return prepared;
}

/** Test runners run on Electron's own Node: the one that ships, and that has `node:sqlite`.
 * @param {string} script @param {...string} fixedArgs @returns {Task} */
const testRunner =
  (script, ...fixedArgs) =>
  async (args) => {
    const env = await testEnvironment();
    return runToEnd(env.COMPANION_ELECTRON, [join(root, 'node_modules', script), ...fixedArgs, ...args], {
      cwd: root,
      env: { ...env, ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' },
    });
  };

const vitest = testRunner('vitest/vitest.mjs', 'run', '--config=test/vitest.config.ts');

/** @param {string} project */
const playwright = (project) => testRunner('@playwright/test/cli.js', 'test', '--config=test', `--project=${project}`);

/** @type {Task} */
async function endToEnd(args) {
  if (process.platform === 'linux') return playwright('e2e')(args);
  say('The end-to-end tests are skipped: off Linux, a scratch home does not shield your keyring and login items.');
  return 0;
}

async function checkFolderOrder() {
  const cycles = findFolderCycles(root);
  for (const cycle of cycles) say(cycle);
  return cycles.length > 0 ? 1 : 0;
}

/** @type {Task} */
const check = () =>
  untilFailure([
    () => runTool('@biomejs/biome/bin/biome', ['check', '--error-on-warnings']),
    checkFolderOrder,
    ...['shared', 'electron', 'renderer', 'build'].map((folder) => () => runTool('typescript/bin/tsc', ['-p', folder])),
  ]);

/** @type {Record<string, Task>} */
const tasks = {
  check,
  build: () => bundle().then(() => 0),
  start: (args) => bundle().then(() => launch(args)),
  dev: async (args) => (await import('./dev.mjs')).develop(args),
  package: async (args) => (await import('./package.mjs')).packageApp(args),
  test: () => untilFailure([check, vitest, endToEnd].map((task) => () => task([]))),
  'test:unit': vitest,
  'test:e2e': endToEnd,
  'test:agents': (args) => withRealAgents(() => playwright('agents')(args)),
  'test:package': playwright('package'),
  fixture: playwright('release'),
  bench: (args) => withRealAgents(() => playwright('bench')(args)),
};

const [name = '', ...args] = process.argv.slice(2);
const task = tasks[name] ?? giveUp(`Unknown task "${name}". Tasks: ${Object.keys(tasks).join(', ')}`);
ensureDependencies();
process.exit(await task(args));
